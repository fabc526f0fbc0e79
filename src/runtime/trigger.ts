/** Something that happens at most once. It stands in for `AbortController`, which costs more than a whole guard chain. */
export class Trigger<Reason = true> {
  /** Set once it has fired. */
  reason: Reason | undefined;
  #listeners: ((reason: never) => void)[] | undefined;

  get fired(): boolean {
    return this.reason !== undefined;
  }

  fire(reason: Reason): void {
    if (this.fired) return;
    this.reason = reason;
    const listeners = this.#listeners ?? [];
    this.#listeners = undefined;
    for (const listener of listeners) listener(reason as never);
  }

  /** Calls `listener` when it fires, or at once if it already has. */
  on(listener: (reason: Reason) => void): void {
    if (this.reason !== undefined) listener(this.reason);
    else if (this.#listeners) this.#listeners.push(listener);
    else this.#listeners = [listener];
  }
}
