import { EventEmitter, once } from 'node:events';
import { type Call, connect, Refusal, Unreachable } from '../../src/protocol/client.js';
import type { RefusalCode } from '../../src/protocol/refusal-codes.js';

/** The callers' way to whichever service is alive. It repeats only what a kill left unanswered. */
export class ServiceConnection {
  #life: { url: string } | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);

  open(url: string): void {
    this.#life = { url };
    this.#events.emit('open');
  }

  /** Call it before the kill. */
  cut(): void {
    this.#life = undefined;
  }

  /** Gives undefined where a repeat is refused with `doneAlready`: the attempt that got no answer had worked. */
  async insist<Result>(attempt: (url: string) => Promise<Result>): Promise<Result>;
  async insist<Result>(
    attempt: (url: string) => Promise<Result>,
    doneAlready: RefusalCode,
  ): Promise<Result | undefined>;
  async insist<Result>(attempt: (url: string) => Promise<Result>, doneAlready?: RefusalCode) {
    for (let repeated = false; ; repeated = true) {
      while (!this.#life) await once(this.#events, 'open');
      const life = this.#life;
      try {
        return await attempt(life.url);
      } catch (error) {
        if (repeated && error instanceof Refusal && error.code === doneAlready) return undefined;
        if (!(error instanceof Unreachable) || life === this.#life) throw error;
      }
    }
  }

  caller(token: string, doneAlready?: RefusalCode): Call {
    return ((name, input) =>
      this.insist((url) => connect({ url, token })(name, input), doneAlready as RefusalCode)) as Call;
  }
}
