import type { Channel } from '../guards/call.js';
import { idKey, isRequestId, rpcError } from '../protocol/classify.js';
import { isAtLeast } from '../protocol/log-levels.js';
import { type Answer, RPC, type RpcNotification, type RpcRequest } from '../protocol/messages.js';
import type { TransientMap } from '../runtime/transient-map.js';
import { Trigger } from '../runtime/trigger.js';
import type { Attribution } from './attribution.js';
import type { Host } from './backend.js';
import type { Pending } from './wires/wire.js';

const QUESTIONS = new Set(['elicitation/create', 'sampling/createMessage', 'roots/list']);

/** Takes the questions and logs that an upstream starts to the client that they provably concern. */
export class Unsolicited {
  readonly #open = new Map<string | number, Trigger>();

  constructor(
    private readonly server: string,
    private readonly host: Host,
    private readonly roots: boolean,
    private readonly attribution: Attribution,
    private readonly running: TransientMap<unknown, Pending>,
  ) {}

  /** Undefined when the upstream took its question back. */
  async answer({ id, method, params }: RpcRequest, via: Pending | undefined): Promise<Answer | undefined> {
    if (method === 'ping') return { result: {} };
    if (!QUESTIONS.has(method) || (method === 'roots/list' && !this.roots))
      return rpcError(RPC.methodNotFound, `${method} is not relayed.`);

    const concerned = this.#concerned(via);
    const call = concerned?.[0]?.call;
    const channel = call ? call.channel : concerned && this.#soleClient();
    if (!concerned || !channel) {
      this.host.logger.warn(
        { server: this.server, method },
        'A question was refused, because nothing shows which client it is for',
      );
      return rpcError(RPC.internalError, 'The gateway cannot tell which client this request is for.');
    }
    const withdrawn = new Trigger();
    this.#open.set(idKey(id), withdrawn);
    for (const pending of concerned) {
      pending.asking++;
      pending.call?.deadline?.pause();
    }
    const answer = await (call?.ask
      ? call.ask({ method, params }, withdrawn)
      : channel.ask({ method, params }, withdrawn));
    for (const pending of concerned) {
      pending.asking--;
      pending.call?.deadline?.resume();
    }
    this.#open.delete(idKey(id));
    return withdrawn.fired ? undefined : answer;
  }

  withdraw(id: unknown): void {
    if (isRequestId(id)) this.#open.get(idKey(id))?.fire(true);
  }

  withdrawAll(): void {
    for (const withdrawn of this.#open.values()) withdrawn.fire(true);
  }

  /** A log may be about a call that has ended, so on a connection that several callers use, only `via` is proof. */
  tell(notification: RpcNotification, via: Pending | undefined): void {
    const concerned = via?.call || this.attribution.caller !== null ? this.#concerned(via) : undefined;
    const channel = concerned && (concerned[0]?.call?.channel ?? this.#soleClient());
    if (!channel)
      this.host.logger.debug(
        { server: this.server, method: notification.method },
        'A notification was for no known client',
      );
    else if (wants(channel, notification)) channel.notify(notification);
  }

  #concerned(via: Pending | undefined): Pending[] | undefined {
    return via?.call ? [via] : this.attribution.concerned(this.running.values());
  }

  #soleClient(): Channel | undefined {
    return this.attribution.caller === null ? undefined : this.host.soleClient(this.attribution.caller);
  }
}

const wants = ({ logLevel, era }: Channel, { method, params }: RpcNotification) =>
  method === 'notifications/message' ? logLevel !== undefined && isAtLeast(params?.level, logLevel) : era === 'legacy';
