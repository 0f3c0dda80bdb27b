import type { Log } from '../git-socket/repository/log.js';

const RETRY_MS = 5000;

/** Work that reads the record and acts on it. It never overlaps itself, and a wake during a pass brings one more. */
export class Chore {
  readonly #name: string;
  readonly #work: () => Promise<void> | void;
  readonly #log: Log;
  #passes: Promise<void> | undefined;
  #due = false;
  #stopped = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(name: string, log: Log, work: () => Promise<void> | void) {
    this.#name = name;
    this.#log = log;
    this.#work = work;
  }

  wake(): void {
    this.#due = true;
    if (!this.#stopped) this.#passes ??= this.#run();
  }

  /** Replaces any earlier call's time. */
  wakeIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.wake(), milliseconds).unref();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#passes;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    do {
      // Lets the caller who made the change have its answer first, and gathers a burst of changes into one pass.
      await new Promise(setImmediate);
      this.#due = false;
      try {
        if (!this.#stopped) await this.#work();
      } catch (error) {
        this.#log.error({ err: error }, `${this.#name} failed, and will try again`);
        this.#due = false;
        this.wakeIn(RETRY_MS);
      }
    } while (this.#due && !this.#stopped);
    this.#passes = undefined;
  }
}
