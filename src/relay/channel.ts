import type { Channel } from '../guards/call.js';
import { idKey, isRequestId } from '../protocol/classify.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { isLogLevel, type LogLevel } from '../protocol/log-levels.js';
import { type Answer, type Era, META, type RpcNotification } from '../protocol/messages.js';
import { Trigger } from '../runtime/trigger.js';
import type { Inbound, Reply } from './inbound.js';
import { cannotAsk } from './questions.js';

const NOTHING: JsonObject = Object.freeze({});

/** The way back to the caller of one request, until it is answered or cancelled. */
export class RequestChannel implements Channel {
  readonly era: Era;
  readonly client: object;
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly gone = new Trigger();
  readonly cancelled = new Trigger();
  #ended = false;

  constructor(readonly inbound: Inbound) {
    const { era, session, request, outlet } = inbound;
    this.era = era;
    this.client = session ?? this;
    this.params = request.params ?? NOTHING;
    this.meta = asObject(this.params._meta) ?? NOTHING;
    session?.running.set(idKey(request.id), this);
    outlet.lost.on(() => (era === 'modern' ? this.cancel() : this.gone.fire(true)));
  }

  get capabilities(): JsonObject {
    const declared = this.era === 'modern' ? this.meta[META.clientCapabilities] : this.inbound.session?.capabilities;
    return asObject(declared) ?? NOTHING;
  }

  get logLevel(): LogLevel | undefined {
    const level = this.era === 'modern' ? this.meta[META.logLevel] : this.inbound.session?.logLevel;
    return isLogLevel(level) ? level : undefined;
  }

  progress(params: JsonObject): void {
    const { progressToken } = this.meta;
    if (isRequestId(progressToken))
      this.notify({ method: 'notifications/progress', params: { ...params, progressToken } });
  }

  notify({ method, params }: RpcNotification): void {
    if (!this.#ended) this.inbound.outlet.send({ jsonrpc: '2.0', method, params });
  }

  async ask(question: RpcNotification, withdrawn: Trigger): Promise<Answer> {
    const { session, outlet } = this.inbound;
    if (!session || this.era === 'modern') return cannotAsk(question);
    return session.ask(question, withdrawn, this.#ended ? undefined : outlet);
  }

  cancel(): void {
    this.end();
    this.gone.fire(true);
    this.cancelled.fire(true);
  }

  end(reply?: Reply): void {
    if (this.#ended) return;
    this.#ended = true;
    const { session, request, outlet } = this.inbound;
    session?.finished(idKey(request.id), this);
    outlet.end(reply);
  }
}
