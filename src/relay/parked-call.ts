import type { Call, Channel } from '../guards/call.js';
import type { Outcome } from '../guards/outcome.js';
import { asObject, isObject } from '../protocol/json.js';
import type { Answer, RpcNotification } from '../protocol/messages.js';
import type { Trigger } from '../runtime/trigger.js';
import { NOT_ANSWERED } from './questions.js';
import { randomTag } from './session-id.js';

export type Respond = (outcome: Outcome) => void;

/** A legacy upstream's call that runs on while its modern caller, who has had `input_required`, finds an answer. */
export class ParkedCall {
  readonly id = randomTag(18);
  /** How it ended, if no request was waiting to hear. */
  outcome: Outcome | undefined;
  abandoned = false;
  stopExpiry = () => {};

  #count = 0;
  readonly #first: Channel;
  readonly #waiting: Respond[];
  readonly #questions = new Map<string, { question: RpcNotification; answer: (answer: Answer) => void }>();

  constructor(
    readonly call: Call,
    /** Equal only for the same request from the same caller. */
    readonly binding: string,
    respond: Respond,
  ) {
    this.#first = call.channel;
    this.#waiting = [respond];
  }

  get attended(): boolean {
    return this.#waiting.length > 0;
  }

  ask(question: RpcNotification, withdrawn: Trigger): Promise<Answer> {
    if (this.abandoned) return Promise.resolve(NOT_ANSWERED);
    return new Promise((answer) => {
      // No name is used twice, so a repeated answer cannot pass for that of a later question.
      const name = `${question.method.split('/')[0]}-${++this.#count}`;
      this.#questions.set(name, { question, answer });
      withdrawn.on(() => this.#answer(name, NOT_ANSWERED));
      this.#putQuestions();
    });
  }

  /** Takes the answers that a later request brings, and gives that request whatever comes next. */
  resume({ channel, params }: Call, respond: Respond): void {
    this.call.channel = channel;
    channel.cancelled.on(() => {
      this.#first.gone.fire(true);
      this.#first.cancelled.fire(true);
    });
    this.#waiting.push(respond);
    for (const [name, result] of Object.entries(asObject(params.inputResponses) ?? {})) {
      if (isObject(result)) this.#answer(name, { result });
    }
    this.#putQuestions();
  }

  respond(outcome: Outcome): void {
    for (const respond of this.#waiting.splice(0)) respond(outcome);
  }

  /** The tool hears that no answer will come, and ends in its own way. */
  abandon(): void {
    this.abandoned = true;
    for (const name of this.#questions.keys()) this.#answer(name, NOT_ANSWERED);
  }

  #answer(name: string, answer: Answer): void {
    this.#questions.get(name)?.answer(answer);
    this.#questions.delete(name);
  }

  #putQuestions(): void {
    if (this.#questions.size === 0) return;
    const inputRequests = Object.fromEntries([...this.#questions].map(([name, { question }]) => [name, question]));
    this.respond({ type: 'input', result: { inputRequests, requestState: `belay.${this.id}.${++this.#count}` } });
  }
}
