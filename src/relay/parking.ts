import type { Config } from '../config/types.js';
import { type Ask, type Call, isKeyed, type Next } from '../guards/call.js';
import type { Outcome } from '../guards/outcome.js';
import { withoutKey } from '../guards/take-key.js';
import type { OnLate } from '../guards/timeout.js';
import { canonical, digest } from '../protocol/canonical.js';
import { rpcError } from '../protocol/classify.js';
import { RPC } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { ParkedCall, type Respond } from './parked-call.js';
import { canAsk, cannotAsk } from './questions.js';

const FULL = rpcError(RPC.internalError, 'Too many calls are waiting for input.');

/** Holds the calls of modern callers whose legacy upstreams have asked a question. */
export class Parking {
  readonly #byId = new Map<string, ParkedCall>();
  /** A keyed write can be found without its state, which its caller may never have got. */
  readonly #byKey = new Map<string, ParkedCall>();
  #closed = false;

  constructor(
    private readonly clock: Clock,
    private readonly limits: () => Config['sessions'],
    private readonly onLate: OnLate,
  ) {}

  get size(): number {
    return this.#byId.size;
  }

  run(call: Call, next: Next): Promise<Outcome> {
    return new Promise((respond, reject) => {
      const earlier = this.size === 0 ? undefined : this.#find(call);
      if (earlier) return this.#resume(earlier, call, respond);
      let parked: ParkedCall | undefined;
      // V8 puts a function that is written straight into a property in the old heap, and the whole call with it.
      const ask: Ask = async (question, withdrawn) => {
        if (!canAsk(call.channel.capabilities, question)) return cannotAsk(question);
        parked ??= this.#park(call, respond);
        if (!parked) return FULL;
        this.#renew(parked);
        return parked.ask(question, withdrawn);
      };
      call.ask = ask;
      Promise.resolve(next(call)).then((outcome) => (parked ? this.#ended(parked, outcome) : respond(outcome)), reject);
    });
  }

  close(): void {
    this.#closed = true;
    for (const parked of this.#byId.values()) this.#forget(parked);
  }

  #find(call: Call): ParkedCall | undefined {
    const { requestState } = call.params;
    if (typeof requestState !== 'string') return isKeyed(call) ? this.#byKey.get(bindingOf(call)) : undefined;
    const parked = this.#byId.get(/^belay\.([\w-]+)\.\d+$/.exec(requestState)?.[1] ?? '');
    return parked && parked.binding === bindingOf(call) ? parked : undefined;
  }

  #park(call: Call, respond: Respond): ParkedCall | undefined {
    if (this.#closed || this.size >= this.limits().max) return undefined;
    const parked = new ParkedCall(call, bindingOf(call), respond);
    this.#byId.set(parked.id, parked);
    if (isKeyed(call)) this.#byKey.set(parked.binding, parked);
    return parked;
  }

  #resume(parked: ParkedCall, call: Call, respond: Respond): void {
    if (parked.outcome) {
      this.#forget(parked);
      respond(parked.outcome);
    } else {
      this.#renew(parked);
      parked.resume(call, respond);
    }
  }

  #ended(parked: ParkedCall, outcome: Outcome): void {
    if (parked.attended) {
      parked.respond(outcome);
      this.#forget(parked);
    } else {
      this.onLate(parked.call, outcome);
      parked.outcome = outcome;
      // A copy of a keyed write gets its answer from the store.
      if (isKeyed(parked.call)) this.#forget(parked);
    }
  }

  #renew(parked: ParkedCall): void {
    parked.stopExpiry();
    if (!parked.abandoned) parked.stopExpiry = this.clock.after(this.limits().idleMs, () => this.#forget(parked));
  }

  #forget(parked: ParkedCall): void {
    parked.stopExpiry();
    parked.abandon();
    this.#byId.delete(parked.id);
    if (this.#byKey.get(parked.binding) === parked) this.#byKey.delete(parked.binding);
  }
}

const bindingOf = ({ caller, method, tool, key, args, params }: Call): string =>
  digest(canonical([caller.id, method, tool.name, key, withoutKey(args), params.name, params.uri]));
