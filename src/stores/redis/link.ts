import { Cluster, type Pipeline } from 'ioredis';
import { Batches } from '../batches.js';
import type { DriverContext } from '../driver.js';
import { type Client, nameOf, type RedisConfig, within } from './connection.js';
import { SCRIPT } from './script.lua.js';

type Value = string | number;
/** A function of the script's `steps`, and its arguments. */
export type Step = readonly [name: string, ...values: Value[]];

const BATCH = { steps: 256, bytes: 2 ** 20 };
const ANSWER_MS = 1500;
const REPLICAS_MS = 1000;
/** A large batch gets longer, as if the network carried 1 MB a second. */
const BYTES_PER_MS = 1000;

/** Sends steps to the one server that holds the keys. */
export class Link {
  /** Every key starts with this. Its hash tag keeps them in one Cluster slot, where one script can reach them all. */
  readonly root: string;
  readonly #instance = crypto.randomUUID();
  readonly #batches: Batches<Step>;
  #batchNumber = 0;

  constructor(
    private readonly client: Client,
    private readonly config: RedisConfig,
    private readonly context: DriverContext,
  ) {
    this.root = `${config.prefix}:{${config.prefix}}`;
    client.defineCommand('steps', { lua: SCRIPT, numberOfKeys: 2 });
    this.#batches = new Batches((waiting) => this.#sendBatch(waiting), context.health);
  }

  /** Runs a step in its turn, and resolves once Redis and the replicas that were asked for hold its changes. */
  run<Result = void>(...step: Step): Promise<Result> {
    return this.#batches.run(step);
  }

  /** Runs a step whose order does not matter, at once. */
  async runAlone<Result>(...step: Step): Promise<Result> {
    return (await this.#send([step], { batch: 0, replicas: 0, bytes: 0 }))[0] as Result;
  }

  /** Runs any command on the server that holds the keys. */
  async ask(command: string, ...values: string[]): Promise<unknown> {
    const pipeline = this.client.pipeline().exists(this.root).call(command, values);
    return (await within(ANSWER_MS, replies(pipeline as Pipeline)))[1];
  }

  close(): Promise<void> {
    return this.#batches.close();
  }

  async #sendBatch(waiting: readonly { step: Step }[]): Promise<unknown[]> {
    const steps: Step[] = [];
    let bytes = 0;
    for (const { step } of waiting) {
      for (const value of step) if (typeof value === 'string') bytes += value.length;
      if (steps.push(step) >= BATCH.steps || bytes >= BATCH.bytes) break;
    }
    const replicas = steps.every(([name]) => name === 'admit') ? 0 : this.config.replicas;
    const results = await this.#send(steps, { batch: ++this.#batchNumber, replicas, bytes });
    if (replicas === this.config.replicas) this.context.health.worked();
    return results;
  }

  async #send(steps: Step[], { batch, replicas, bytes }: Record<'batch' | 'replicas' | 'bytes', number>) {
    const { client, root } = this;
    const now = this.context.simulatedTime ? this.context.clock.now() : '';
    // The second key never exists. That makes a Cluster refuse the script while the slot is split between two nodes.
    const values: Value[] = [root, `${root}:absent`, this.#instance, batch, now];
    for (const [name, ...rest] of steps) values.push(name, rest.length, ...rest);
    let answered = false;
    try {
      if (client.status !== 'ready') throw new Error('there is no connection');
      const pipeline = client.pipeline() as Pipeline & { steps(values: Value[]): void };
      pipeline.steps(values);
      if (replicas > 0) pipeline.wait(replicas, REPLICAS_MS);
      const answer = replies(pipeline).finally(() => {
        answered = true;
      });
      const [results, holders = 0] = await within(ANSWER_MS + bytes / BYTES_PER_MS, answer);
      if (Number(holders) < replicas) throw new Error(`only ${holders} of ${replicas} replicas answered`);
      return results as unknown[];
    } catch (cause) {
      const { message } = cause as Error;
      // A silent connection may be half open, and a server that is now a replica may have a successor at its address.
      if (client.status === 'ready' && (!answered || message.includes('READONLY'))) client.disconnect(true);
      else if (client instanceof Cluster && client.status === 'ready') client.refreshSlotsCache();
      // The cause stays out: the client attaches the command to it, stored answers included.
      throw new Error(`${nameOf(this.config)} cannot be used (${message}).`);
    }
  }
}

async function replies(pipeline: Pipeline): Promise<unknown[]> {
  return ((await pipeline.exec()) ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
