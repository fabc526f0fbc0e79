import type { ServerConfig } from '../config/types.js';
import { every } from '../runtime/clock.js';
import { InFlight } from '../runtime/in-flight.js';
import type { Host } from './backend.js';
import type { Dialler } from './dialler.js';
import { Instance } from './instance.js';

/** A server's shared instance and, under `isolation: caller`, each caller's own: capped, and stopped when idle. */
export class Instances {
  /** It lists the tools, and runs the calls unless callers are isolated. */
  readonly shared: Instance;
  readonly #own = new Map<string, Instance>();
  readonly #stopping = new InFlight();
  readonly #stopReaping: () => void;

  constructor(
    private readonly config: ServerConfig,
    private readonly dialler: Dialler,
    private readonly host: Host,
  ) {
    this.shared = new Instance(config, dialler, host);
    this.#stopReaping = every(host.clock, Math.min(config.idleMs / 2, 30_000), () => {
      const before = host.clock.now() - config.idleMs;
      for (const [callerId, instance] of this.#own)
        if (instance.idle && instance.usedAt <= before) this.#stop(callerId, instance);
    });
  }

  get live(): number {
    return [this.shared, ...this.#own.values()].filter(({ connection }) => connection).length;
  }

  get #isolated(): boolean {
    return this.config.isolation ? this.config.isolation === 'caller' : this.host.authenticated();
  }

  existing(callerId: string): Instance | undefined {
    return this.#isolated ? this.#own.get(callerId) : this.shared;
  }

  /** Undefined when every instance that is allowed is busy. */
  for(callerId: string): Instance | undefined {
    const existing = this.existing(callerId);
    if (existing) return existing;
    if (this.#own.size >= this.config.maxInstances) {
      const [oldest] = [...this.#own].filter(([, { idle }]) => idle).sort(([, a], [, b]) => a.usedAt - b.usedAt);
      if (!oldest) return undefined;
      this.#stop(...oldest);
    }
    const instance = new Instance(this.config, this.dialler, this.host, callerId);
    this.#own.set(callerId, instance);
    return instance;
  }

  #stop(callerId: string, instance: Instance): void {
    this.#own.delete(callerId);
    if (instance.list) this.host.listChanged('tools', callerId);
    this.#stopping.enter();
    void instance.close().finally(() => this.#stopping.leave());
  }

  async close(): Promise<void> {
    this.#stopReaping();
    for (const entry of this.#own) this.#stop(...entry);
    await Promise.all([this.shared.close(), this.#stopping.idle()]);
    await this.dialler.close();
  }
}
