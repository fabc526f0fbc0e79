import { randomUUID } from 'node:crypto';
import type { ListName } from '../backends/backend.js';
import type { Channel } from '../guards/call.js';
import type { JsonObject } from '../protocol/json.js';
import type { LogLevel } from '../protocol/log-levels.js';
import type { Answer, RpcNotification } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import { TransientMap } from '../runtime/transient-map.js';
import { Trigger } from '../runtime/trigger.js';
import type { Outlet } from './inbound.js';
import { canAsk, cannotAsk, NOT_ANSWERED } from './questions.js';

interface Cancellable {
  cancel(): void;
}

export interface SessionTimes {
  readonly clock: Clock;
  idleMs(): number;
}

/** One legacy client, or the one client over stdio. As a channel, it carries what belongs to no request. */
export class Session implements Channel {
  readonly era = 'legacy';
  readonly client = this;
  readonly gone = new Trigger();
  readonly cancelled = this.gone;
  /** A server sends a client that has chosen no level everything. */
  logLevel: LogLevel = 'debug';
  usedAt: number;
  readonly running = new TransientMap<string | number, Cancellable>();
  /** Each watched resource, with what ends its watch. */
  readonly watching = new Map<string, () => void>();

  #stream: Outlet | undefined;
  #hungUp = false;
  readonly #missed = new Set<ListName>();
  readonly #questions = new Map<unknown, (answer: Answer) => void>();

  constructor(
    readonly id: string,
    readonly callerId: string,
    public capabilities: JsonObject,
    private readonly times: SessionTimes,
  ) {
    this.usedAt = times.clock.now();
  }

  get busy(): boolean {
    return this.#stream !== undefined || this.running.size > 0;
  }

  /** Few clients end their sessions, but one that has closed its stream has most likely left. */
  get present(): boolean {
    return !this.#hungUp || this.busy;
  }

  /** Takes the stream for messages that belong to no request, in place of any earlier one. */
  listen(stream: Outlet): void {
    this.hangUp();
    this.#stream = stream;
    stream.lost.on(() => this.#stream === stream && this.hangUp());
    for (const list of [...this.#missed]) this.listChanged(list);
  }

  hangUp(): void {
    if (!this.#stream) return;
    this.#stream.end();
    this.#stream = undefined;
    this.#hungUp = true;
    this.usedAt = this.times.clock.now();
  }

  finished(key: string | number, request: Cancellable): void {
    if (this.running.get(key) === request) this.running.delete(key);
    this.usedAt = this.times.clock.now();
  }

  listChanged(list: ListName): void {
    if (this.notify({ method: `notifications/${list}/list_changed` })) this.#missed.delete(list);
    else this.#missed.add(list);
  }

  progress(): void {}

  notify({ method, params }: RpcNotification): boolean {
    return this.#stream?.send({ jsonrpc: '2.0', method, params }) ?? false;
  }

  /** Asks on the stream of the request that it concerns, failing that on the session's own. */
  async ask(question: RpcNotification, withdrawn: Trigger, via?: Outlet): Promise<Answer> {
    if (!canAsk(this.capabilities, question)) return cannotAsk(question);
    const send = (message: JsonObject) => via?.send(message) || this.#stream?.send(message);
    const id = randomUUID();
    if (this.gone.fired || !send({ jsonrpc: '2.0', id, method: question.method, params: question.params }))
      return NOT_ANSWERED;
    return new Promise((resolve) => {
      const withdraw = () => {
        if (this.answered(id, NOT_ANSWERED))
          send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
      };
      const stopWaiting = this.times.clock.after(this.times.idleMs(), withdraw);
      this.#questions.set(id, (answer) => {
        stopWaiting();
        resolve(answer);
      });
      withdrawn.on(withdraw);
    });
  }

  answered(id: unknown, answer: Answer): boolean {
    this.#questions.get(id)?.(answer);
    return this.#questions.delete(id);
  }

  /** Nothing more will be heard from the client, though it may still be told how its requests ended. */
  stopAsking(): void {
    this.gone.fire(true);
    for (const id of this.#questions.keys()) this.answered(id, NOT_ANSWERED);
  }

  close(): void {
    for (const request of this.running.values()) request.cancel();
    this.stopAsking();
    for (const stop of this.watching.values()) stop();
    this.hangUp();
  }
}
