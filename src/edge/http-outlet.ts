import { type JsonObject, writeJson } from '../protocol/json.js';
import type { Outlet, Reply } from '../relay/inbound.js';
import type { Trigger } from '../runtime/trigger.js';
import type { HttpResponse } from './http-types.js';

/** A client that is this far behind is dropped, or its stream would grow without end. */
const MOST_UNREAD_BYTES = 16 * 2 ** 20;

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** Answers in plain JSON, unless something must be said first, which opens a stream of events. */
export class HttpOutlet implements Outlet {
  readonly lost: Trigger;
  /** It stays open for as long as its client likes, and not just for one call. */
  standing = false;
  #state: 'fresh' | 'streaming' | 'ended' = 'fresh';

  constructor(
    private readonly response: HttpResponse,
    readonly headers: { readonly accept?: string | string[]; readonly authorization?: string | string[] },
    /** Holds it while its stream is open. */
    private readonly streams: Set<HttpOutlet>,
  ) {
    this.lost = response.lost;
  }

  get canSetStatus(): boolean {
    return this.#state === 'fresh';
  }

  get #takesEvents(): boolean {
    return /text\/event-stream|\*\/\*/.test(`${this.headers.accept ?? '*/*'}`);
  }

  open(): void {
    if (this.#state !== 'fresh') return;
    this.#state = 'streaming';
    this.response.open(STREAM_HEADERS);
    this.streams.add(this);
    this.lost.on(() => this.streams.delete(this));
  }

  send(message: JsonObject): boolean {
    if (this.#state === 'ended' || this.lost.fired || !this.#takesEvents) return false;
    this.open();
    if (this.response.write(frame(message)) > MOST_UNREAD_BYTES) this.drop();
    return true;
  }

  keepAlive(): void {
    this.response.write(':\n\n');
  }

  drop(): void {
    this.response.drop();
    this.lost.fire(true);
  }

  end(reply?: Reply): void {
    if (reply) this.answer(reply.status, reply.body, reply.headers);
    else if (this.#state !== 'ended' && !this.lost.fired) {
      this.open();
      this.#finish();
    }
  }

  answer(status: number, body: JsonObject | JsonObject[], headers?: Record<string, string>): void {
    if (this.#state === 'ended' || this.lost.fired) return;
    if (this.#state === 'streaming') {
      for (const message of [body].flat()) this.response.write(frame(message));
      this.#finish();
    } else {
      const text = writeJson(body);
      this.#state = 'ended';
      this.response.reply({ status, headers: { 'content-type': 'application/json', ...headers }, body: text });
    }
  }

  #finish(): void {
    this.#state = 'ended';
    this.streams.delete(this);
    this.response.end();
  }
}

const frame = (message: JsonObject) => `event: message\ndata: ${writeJson(message)}\n\n`;
