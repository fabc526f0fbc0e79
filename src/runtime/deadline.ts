import type { Clock } from './clock.js';

/** A call's time limit. Progress restarts it, up to a total, and it stands still while the caller is being asked. */
export class Deadline {
  #due: number;
  #latest: number;
  #cancel: (() => void) | undefined;
  #pauses = 0;
  #pausedAt = 0;
  #ended = false;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
    private readonly totalMs: number,
    private readonly expire: (limitMs: number) => void,
  ) {
    const now = clock.now();
    this.#due = now + timeoutMs;
    this.#latest = now + Math.max(timeoutMs, totalMs);
    this.#arm(now);
  }

  get remainingMs(): number {
    return this.#due - this.clock.now();
  }

  restart(): void {
    if (this.#pauses > 0) return;
    const now = this.clock.now();
    this.#due = Math.min(now + this.timeoutMs, this.#latest);
    this.#arm(now);
  }

  pause(): void {
    if (this.#pauses++ > 0) return;
    this.#pausedAt = this.clock.now();
    this.#cancel?.();
  }

  resume(): void {
    if (--this.#pauses > 0) return;
    const now = this.clock.now();
    this.#due += now - this.#pausedAt;
    this.#latest += now - this.#pausedAt;
    this.#arm(now);
  }

  end(): void {
    this.#ended = true;
    this.#cancel?.();
  }

  #arm(now: number): void {
    if (this.#ended) return;
    this.#cancel?.();
    this.#cancel = this.clock.after(this.#due - now, () => {
      this.#ended = true;
      this.expire(this.#due === this.#latest ? Math.max(this.timeoutMs, this.totalMs) : this.timeoutMs);
    });
  }
}
