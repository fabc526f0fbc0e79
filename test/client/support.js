import { afterAll, onTestFinished } from 'vitest';
import { BelayClient } from '../../dist/client/index.js';
import { scriptedServer } from '../fixtures/scripted-server.js';

/** A scripted server for one test file. Gives the function that starts a scenario on it. */
export async function scenarios() {
  const server = await scriptedServer();
  afterAll(server.close);
  return server.start;
}

/** A client that pauses only briefly between attempts, and is closed when the current test ends. */
export function clientOf(target, options) {
  const client = new BelayClient(target, { retryDelayMs: 1, connectTimeoutMs: 30_000, ...options });
  onTestFinished(() => client.close());
  return client;
}

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('The call succeeded.')),
    (error) => error,
  );
