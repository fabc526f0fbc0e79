import { randomInt } from 'node:crypto';
import type { Failure } from '../errors/failure.js';
import type { Call } from '../guards/call.js';
import { interrupted } from '../guards/interrupted.js';
import { tooLarge } from '../guards/result-size.js';
import { type Oversize, skim } from '../protocol/bounded-text.js';
import type { Message } from '../protocol/classify.js';
import { asObject, type JsonObject } from '../protocol/json.js';
import { type Era, META, type RpcNotification } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import { TransientMap } from '../runtime/transient-map.js';
import { Trigger } from '../runtime/trigger.js';
import { Attribution } from './attribution.js';
import type { Host } from './backend.js';
import { Unsolicited } from './unsolicited.js';
import {
  type OpenWire,
  type Pending,
  type Reply,
  unanswered,
  unreached,
  type Wire,
  type WireEvents,
} from './wires/wire.js';

/** For Belay's own requests, of which a list of tools is the largest. */
const OWN_LIMIT = 64 * 2 ** 20;
/** Room on a call's stream for a question or a log, however small its result must be. */
const LEAST_LIMIT = 2 ** 20;

export interface ConnectionSettings {
  readonly server: string;
  readonly host: Host;
  /** The caller that has it to itself. */
  readonly owner: string | undefined;
  readonly roots: boolean;
  /** Hears of changed lists and resources. */
  changed(notification: RpcNotification): void;
}

export interface RequestOptions {
  readonly call?: Call;
  /** Cancels one of Belay's own requests. */
  readonly stop?: Trigger<Failure>;
  /** Hears that a `subscriptions/listen` has begun. */
  readonly acknowledged?: () => void;
}

/** Requests and their answers over one wire. Every id and progress token that the upstream sees is made here. */
export class Connection implements WireEvents {
  readonly server: string;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly wire: Wire;
  era: Era = 'legacy';
  /** Fires, with the reason, once it takes no new requests. */
  readonly ended = new Trigger<Failure>();

  // A random start keeps text that a server echoes to its output from passing for another call's answer.
  #nextId = randomInt(2 ** 20, 2 ** 30);
  #largestLimit = LEAST_LIMIT;
  #ownRequests = 0;
  #closing: Promise<void> | undefined;
  readonly #pending = new TransientMap<unknown, Pending>();
  readonly #acknowledgements = new Map<unknown, () => void>();
  readonly #attribution: Attribution;
  readonly #unsolicited: Unsolicited;

  constructor(
    open: OpenWire,
    private readonly settings: ConnectionSettings,
  ) {
    const { server, host, owner, roots } = settings;
    this.server = server;
    this.clock = host.clock;
    this.logger = host.logger;
    this.#attribution = new Attribution(host.clock, owner);
    this.#unsolicited = new Unsolicited(server, host, roots, this.#attribution, this.#pending);
    this.wire = open(this);
  }

  /** With a call, `params._meta` must be an object that this may change. */
  request(method: string, params: JsonObject, { call, stop, acknowledged }: RequestOptions = {}): Promise<Reply> {
    return new Promise((resolve) => {
      if (this.ended.reason) return resolve({ failure: this.ended.reason, sessionLost: true });
      const id = this.#nextId;
      // Some servers read an id as a 32-bit number.
      this.#nextId = (id % (2 ** 31 - 1)) + 1;
      const limit = call ? Math.max(call.tool.policy.maxResultBytes, LEAST_LIMIT) : OWN_LIMIT;
      const pending: Pending = { id, call, limit, resolve, asking: 0, hangUp: undefined };
      this.#pending.set(id, pending);
      if (acknowledged) this.#acknowledgements.set(id, acknowledged);
      if (call) {
        // Asked for even when the caller did not, since progress restarts the timeout.
        (params._meta as JsonObject).progressToken = id;
        call.phase = 'started';
        this.#attribution.used(call);
        this.#largestLimit = Math.max(this.#largestLimit, limit);
      } else this.#ownRequests++;
      void this.wire.send({ jsonrpc: '2.0', id, method, params }, pending);
      (call?.abort ?? stop)?.on((reason) => this.#cancel(pending, reason));
    });
  }

  async notify(method: string, params?: JsonObject): Promise<void> {
    if (!this.#closing) await this.wire.send({ jsonrpc: '2.0', method, params });
  }

  #cancel(pending: Pending, reason: Failure): void {
    const { id, call } = pending;
    if (!this.#pending.get(id)) return;
    if (call) this.#attribution.abandoned(id, call);
    if (this.era === 'legacy' || !this.wire.streams)
      void this.notify('notifications/cancelled', { requestId: id, reason: reason.message });
    this.settle(pending, { failure: call ? interrupted(call).failure : reason });
    pending.hangUp?.();
  }

  readonly limit = (): number =>
    this.#ownRequests > this.#acknowledgements.size ? Math.max(OWN_LIMIT, this.#largestLimit) : this.#largestLimit;

  pending(id: unknown): Pending | undefined {
    return this.#pending.get(id);
  }

  settle(pending: Pending, reply: Reply): void {
    if (!this.#pending.delete(pending.id)) return;
    if (!pending.call) {
      this.#ownRequests--;
      this.#acknowledgements.delete(pending.id);
    }
    pending.resolve(reply);
    if (this.ended.fired) this.spent();
  }

  message(message: Message, bytes: number, via?: Pending): void {
    if (message.type === 'response') {
      const pending = this.#pending.get(message.id);
      // On a request's own stream, an answer to any other request is not to be believed.
      if (pending && (via === undefined || via === pending)) this.settle(pending, { answer: message.answer, bytes });
      else this.#attribution.answered(message.id);
    } else if (message.type === 'notification') this.#notified(message, via);
    else {
      void this.#unsolicited.answer(message, via).then((answer) => {
        if (answer && !this.#closing) return this.wire.send({ jsonrpc: '2.0', id: message.id, ...answer });
      });
    }
  }

  #notified({ method, params }: RpcNotification, via: Pending | undefined): void {
    if (method === 'notifications/progress') {
      const call = this.#pending.get(params?.progressToken)?.call;
      call?.deadline?.restart();
      call?.channel.progress(params as JsonObject);
    } else if (method === 'notifications/cancelled') this.#unsolicited.withdraw(params?.requestId);
    else if (method === 'notifications/subscriptions/acknowledged')
      this.#acknowledgements.get(asObject(params?._meta)?.[META.subscriptionId])?.();
    else if (method.endsWith('/list_changed') || method === 'notifications/resources/updated')
      this.settings.changed({ method, params });
    else if (!method.startsWith('notifications/tasks/')) this.#unsolicited.tell({ method, params }, via);
  }

  oversize(ends: Oversize, via?: Pending): void {
    const { id, type } = skim(ends);
    const pending = via ?? (type === 'other' ? undefined : this.#pending.get(id));
    if (!pending) {
      this.logger.warn({ server: this.server }, 'A message over the size limit was dropped');
      return;
    }
    const failure = tooLarge(
      pending.call?.tool.policy.maxResultBytes ?? pending.limit,
      type === 'success' ? 'applied' : 'unknown',
    );
    this.settle(pending, { failure });
  }

  spent(): void {
    this.ended.fire(unreached(this.server, 'has lost its connection'));
    if (this.#pending.size === this.#acknowledgements.size) void this.close();
  }

  closed(reason: string, details?: JsonObject, permanent = false): void {
    this.#end(unreached(this.server, reason, details, !permanent), unanswered(this.server, reason, details));
  }

  close(): Promise<void> {
    this.#end(unreached(this.server, 'was stopped'), unanswered(this.server, 'was stopped'));
    return this.#closing as Promise<void>;
  }

  #end(reason: Failure, failure: Failure): void {
    if (this.#closing) return;
    this.#closing = Promise.resolve()
      .then(() => this.wire.close())
      .catch((err) => this.logger.warn({ server: this.server, err }, 'The server did not close cleanly'));
    this.ended.fire(reason);
    this.#unsolicited.withdrawAll();
    for (const pending of this.#pending.values()) {
      this.settle(pending, { failure: pending.call ? failure : reason, breakage: reason });
      pending.hangUp?.();
    }
  }
}
