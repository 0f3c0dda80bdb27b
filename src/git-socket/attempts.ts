/** Makes one attempt at a time. However often it is asked during one, only one more follows. */
export class Attempts {
  readonly #attempt: () => Promise<void>;
  #timer: NodeJS.Timeout | undefined;
  #last: Promise<void> = Promise.resolve();
  #next: Promise<void> | undefined;

  /** `attempt` must never reject. */
  constructor(attempt: () => Promise<void>) {
    this.#attempt = attempt;
  }

  /** Resolves when an attempt that began after this call has ended. */
  now(): Promise<void> {
    this.#next ??= this.#last.then(() => {
      this.#next = undefined;
      clearTimeout(this.#timer);
      return this.#attempt();
    });
    this.#last = this.#next;
    return this.#next;
  }

  /** In place of any time that was set before. An attempt that begins sooner cancels it. */
  after(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.now(), ms);
  }

  async close(): Promise<void> {
    await this.#last;
    clearTimeout(this.#timer);
  }
}
