import type { BelayError } from '../errors/belay-error.js';
import { TransportError } from '../errors/remote-errors.js';

/** What is known of a request: it provably reached no tool, its answer was lost, or it was answered. */
export type Delivery = 'unsent' | 'broken' | 'answered';

/** One failed attempt. Callers only ever see its `error`. */
export class Fault extends Error {
  constructor(
    readonly error: BelayError,
    readonly delivery: Delivery,
    readonly sessionLost = false,
  ) {
    super(error.message);
  }

  as(delivery: Delivery): Fault {
    return new Fault(this.error, delivery, this.sessionLost);
  }
}

export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? thrown.message || ('code' in thrown ? String(thrown.code) : thrown.name) : String(thrown);

/** The connection failed, before the request left or after. */
export const connectionFault = (
  delivery: 'unsent' | 'broken',
  message: string,
  options?: ConstructorParameters<typeof TransportError>[2],
): Fault =>
  new Fault(
    new TransportError('UPSTREAM_UNAVAILABLE', message, {
      effect: delivery === 'unsent' ? 'none' : 'unknown',
      ...options,
    }),
    delivery,
  );

export const timeoutFault = (timeoutMs: number): Fault =>
  new Fault(
    new TransportError('TIMEOUT', `No answer came within the client's limit of ${timeoutMs} ms.`, {
      details: { layer: 'client', timeoutMs },
    }),
    'broken',
  );

export const closedFault = (delivery: 'unsent' | 'broken'): Fault =>
  connectionFault(delivery, 'The client was closed.', { retryable: false });
