type Step = () => Promise<void>;

/** Steps that must not be lost. Those that fail are kept, in order, until the store takes them. */
export class Backlog {
  #steps: Step[] = [];
  #draining: Promise<void> | undefined;

  get empty(): boolean {
    return this.#steps.length === 0;
  }

  /** Resolves once the step is durable or has been put off. */
  async run(step: Step): Promise<void> {
    try {
      if (this.empty) return await step();
    } catch {
      // The driver has reported why.
    }
    this.defer(step);
  }

  defer(step: Step): void {
    this.#steps.push(step);
  }

  /** Rejects if the store still refuses. */
  drain(): Promise<void> {
    this.#draining ??= this.#retry().finally(() => {
      this.#draining = undefined;
    });
    return this.#draining;
  }

  async #retry(): Promise<void> {
    while (!this.empty) {
      const tried = await Promise.all(this.#steps.map((step) => step()));
      this.#steps.splice(0, tried.length);
    }
  }
}
