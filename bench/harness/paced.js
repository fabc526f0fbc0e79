import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { numbered, requestOf, reserve } from './workloads.js';

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/**
 * Sends `rate` requests a second whether or not answers come, and times each from when it was due, so that a stall
 * counts against every request that it held up. Gives each request's `{ number, answer, ms }`.
 */
export async function paced(url, workload, rate, seconds) {
  const [variant] = workload.variants ?? [];
  const template = await requestOf(url, workload);
  const { headers, body } = JSON.parse(JSON.stringify(template).replaceAll('@V@', variant));
  const agent = new Agent({ keepAlive: true, maxFreeSockets: 4096 });
  const send = (number) =>
    new Promise((resolve, reject) => {
      request(url, { method: 'POST', headers, agent, timeout: 60_000 }, (response) => resolve(text(response)))
        .on('timeout', () => reject(new Error('No answer came.')))
        .on('error', reject)
        .end(numbered(body, number));
    }).catch((error) => error.message);

  const count = Math.ceil(rate * seconds);
  const first = reserve(count);
  const start = performance.now();
  const calls = [];
  for (let index = 0; index < count; index++) {
    const due = start + (index * 1000) / rate;
    while (performance.now() < due) await sleep(1);
    const number = first + index;
    calls.push(send(number).then((answer) => ({ number, answer, ms: performance.now() - due })));
  }
  const answers = await Promise.all(calls);
  agent.destroy();
  return answers;
}
