import { EventEmitter, once } from 'node:events';
import { type Call, connect, type OperationName, Refusal, Unreachable } from '../../src/protocol/client.js';
import type { RefusalCode } from '../../src/protocol/refusal-codes.js';

/** An operation, or something that is done with git. */
export type Errand = OperationName | 'push' | 'fetch' | 'look' | 'gc';

/** The callers' way to whichever service is alive. It repeats only what a kill left unanswered. */
export class ServiceConnection {
  #life: { url: string } | undefined;
  #last: { errand: Errand; answered: () => void } | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);

  open(url: string): void {
    this.#life = { url };
    this.#events.emit('open');
  }

  /** Call it before the kill. */
  cut(): void {
    this.#life = this.#last = undefined;
  }

  isOpenTo(url: string): boolean {
    return this.#life?.url === url;
  }

  /** Lets nothing begin after the next such errand, and resolves at its answer. So no later sync covers for it. */
  endWith(errand: Errand): Promise<void> {
    return new Promise((answered) => {
      this.#last = { errand, answered };
    });
  }

  /** Gives undefined where a repeat is refused with `doneAlready`: the attempt that got no answer had worked. */
  async insist<Result>(errand: Errand, attempt: (url: string) => Promise<Result>): Promise<Result>;
  async insist<Result>(
    errand: Errand,
    attempt: (url: string) => Promise<Result>,
    doneAlready: RefusalCode,
  ): Promise<Result | undefined>;
  async insist<Result>(errand: Errand, attempt: (url: string) => Promise<Result>, doneAlready?: RefusalCode) {
    for (let repeated = false; ; repeated = true) {
      while (!this.#life) await once(this.#events, 'open');
      const life = this.#life;
      const last = this.#last?.errand === errand ? this.#last : undefined;
      if (last) this.cut();
      try {
        return await attempt(life.url);
      } catch (error) {
        if (repeated && error instanceof Refusal && error.code === doneAlready) return undefined;
        if (!(error instanceof Unreachable) || life === this.#life) throw error;
      } finally {
        last?.answered();
      }
    }
  }

  caller(token: string, doneAlready?: RefusalCode): Call {
    return ((name, input) =>
      this.insist(name, (url) => connect({ url, token })(name, input), doneAlready as RefusalCode)) as Call;
  }
}
