import type { Caller } from '../auth/caller.js';
import type { Call } from '../guards/call.js';
import type { ToolContext } from './define-tool.js';

export class CallContext implements ToolContext {
  readonly caller: Caller;
  readonly requestId: string;
  readonly idempotencyKey: string | undefined;
  readonly #call: Call;
  #signal: AbortSignal | undefined;

  constructor(call: Call) {
    this.caller = call.caller;
    this.requestId = call.requestId;
    this.idempotencyKey = call.key;
    this.#call = call;
  }

  // Made only for the tools that ask, since a signal is costly.
  get signal(): AbortSignal {
    if (!this.#signal) {
      const controller = new AbortController();
      this.#call.abort.on(({ code, message }) =>
        controller.abort(new DOMException(message, code === 'TIMEOUT' ? 'TimeoutError' : 'AbortError')),
      );
      this.#signal = controller.signal;
    }
    return this.#signal;
  }

  readonly progress = (progress: number, total?: number, message?: string): void => {
    this.#call.deadline?.restart();
    this.#call.channel.progress({ progress, total, message });
  };
}
