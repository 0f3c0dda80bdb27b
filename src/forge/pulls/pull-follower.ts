import { recordForgeAttempt } from '../../broker/forge/forge-failures.js';
import type { Business } from '../../broker/settings/business.js';
import { Attempts } from '../../git-socket/attempts.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { Refusal } from '../../protocol/refusal.js';
import { ForgeRefusal } from '../api/ask-forge.js';
import { openForge } from '../api/open-forge.js';
import { secondsUntilNextAttempt } from '../back-off.js';
import type { Pass } from './pass.js';
import { Sweep } from './sweep.js';

/** A task goes through some stages in moments, and those need not be shown. */
const GATHER_MS = 500;
const SOON_MS = 2000;
const WAITS_KEPT_MS = 3_600_000;
const LOOPBACK = /^https?:\/\/(127\.[\d.]+|localhost|\[::1\])(:|$)/;

/**
 * Decides when a project's pull requests are read, and when they are reported on. Like the mirror it only listens to
 * the record, so no landing waits for it, and each pass compares the forge with the record, so a restart loses nothing.
 */
export class PullFollower {
  readonly #attempts = new Attempts(() => this.#attempt().catch((error: unknown) => void this.#explain(error)));
  readonly #sweep = new Sweep();
  readonly #waitingSince = new Map<string, number>();
  #business: Business | undefined;
  /** When the forge is next read. A pass before that only reports. */
  #readAt = 0;
  #insists = false;
  #hasNews = false;
  #failures = 0;
  #isOut = false;

  constructor(
    private readonly repository: Repository,
    private readonly serviceUrl: () => string,
    private readonly closing: AbortSignal,
  ) {}

  /** For news in the record. While the forge is out, that waits for the next retry. */
  wake(): void {
    const { broker, project } = this.repository;
    const { business } = broker;
    if (this.closing.aborted || !business.projects.get(project)?.forge) return;
    if (business !== this.#business) {
      this.#business = business;
      // An account may now be a person's, or a branch protected.
      this.#sweep.forget();
      void this.read();
    } else if (!this.#hasNews && !this.#isOut) {
      this.#hasNews = true;
      this.#attempts.after(GATHER_MS);
    }
  }

  /** Resolves when a reading that began after this call has been dealt with. It never rejects. */
  read({ insists = false } = {}): Promise<void> {
    this.#readAt = 0;
    this.#insists ||= insists;
    return this.#attempts.now();
  }

  close(): Promise<void> {
    return this.#attempts.close();
  }

  #explain(error: unknown): string {
    if (error instanceof Refusal) return error.message;
    const { log, project } = this.repository;
    if (!this.closing.aborted) log.error({ err: error, project }, 'following pull requests failed');
    return "Landgate failed. The service's log says why.";
  }

  #readWithin(ms: number): void {
    this.#readAt = Math.min(this.#readAt, Date.now() + ms);
  }

  readonly #mayWaitFor: Pass['mayWaitFor'] = (matter, seconds) => {
    const now = Date.now();
    for (const [other, since] of this.#waitingSince) if (now - since > WAITS_KEPT_MS) this.#waitingSince.delete(other);
    const since = this.#waitingSince.get(matter) ?? now;
    this.#waitingSince.set(matter, since);
    const mayWait = now - since < seconds * 1000;
    if (mayWait) this.#readWithin(SOON_MS);
    return mayWait;
  };

  async #attempt(): Promise<void> {
    const { repository, closing: signal } = this;
    const { broker, project } = repository;
    this.#hasNews = false;
    const mirror = signal.aborted ? undefined : broker.business.projects.get(project)?.mirror;
    const forge = mirror && openForge(repository, signal);
    if (!forge) return;
    const consoleUrl = LOOPBACK.test(this.serviceUrl()) ? undefined : this.serviceUrl();
    const pass = { repository, forge, signal, consoleUrl, insists: this.#insists, mayWaitFor: this.#mayWaitFor };
    const reads = this.#isOut || Date.now() >= this.#readAt;
    if (reads) [this.#readAt, this.#insists] = [Infinity, false];

    let outage: unknown;
    try {
      if (reads) await this.#sweep.read(pass);
      await this.#sweep.report(pass);
    } catch (error) {
      outage = error;
    }
    if (signal.aborted) return;
    const [[number, fault] = []] = this.#sweep.failures;
    this.#isOut = !!outage;
    if (reads || outage) this.#failures = outage || fault ? this.#failures + 1 : 0;
    const retryAt = outage instanceof ForgeRefusal && outage.retryAt;
    if (retryAt) this.#readAt = retryAt;
    else this.#readWithin(1000 * secondsUntilNextAttempt(this.#failures || (fault ? 1 : 0), mirror.pollSeconds));
    this.#attempts.after(Math.min(this.#hasNews && !outage ? GATHER_MS : Infinity, this.#readAt - Date.now()));
    const failure = outage
      ? this.#explain(outage)
      : fault
        ? `Pull request ${number}: ${this.#explain(fault)}`
        : undefined;
    recordForgeAttempt(broker, project, failure);
  }
}
