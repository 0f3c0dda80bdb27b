import { beginMirror, recordAttempt } from '../broker/forge/mirror-record.js';
import { protectedBranches } from '../broker/landing/protected-branches.js';
import { projectNamed } from '../broker/settings/projects.js';
import { tagsOf } from '../broker/store/topics.js';
import { readForgeSecrets } from '../git/forge/forge-secrets.js';
import { Attempts } from '../git-socket/attempts.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { Refusal } from '../protocol/refusal.js';
import type { MirrorSettings } from '../protocol/settings/forge-settings.js';
import { APP_LOOK_SECONDS } from './api/app-token.js';
import { secondsUntilNextAttempt } from './back-off.js';
import { mirrorOnce } from './mirror-once.js';
import { PullFollower } from './pulls/pull-follower.js';
import { upstreamOf } from './upstream.js';

/**
 * Decides when a project is mirrored. It only listens to the record, so no landing waits for it, and each attempt compares
 * upstream with the tips, so nothing has to be remembered for it to catch up.
 */
export class Mirror {
  readonly pulls: PullFollower;
  readonly #attempts = new Attempts(() => this.#attempt().catch((error: unknown) => void this.#logFailure(error)));
  readonly #repository: Repository;
  readonly #closing = new AbortController();
  readonly #listenings: (() => void)[];
  /** The settings and the tips with which the last attempt began. */
  #tried = { settings: '', tips: '' };
  #failures = 0;
  #unreachable = false;

  /** `serviceUrl` gives the address for links to the console. */
  constructor(repository: Repository, serviceUrl: () => string) {
    this.#repository = repository;
    this.pulls = new PullFollower(repository, serviceUrl, this.closing);
    const { broker, project } = repository;
    this.#listenings = [
      broker.changes.listen(project, () => this.wake()),
      broker.changes.listen(tagsOf(project), () => {
        this.#tried.tips = '';
        this.wake();
      }),
    ];
  }

  /** Aborts when the service stops. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Starts an attempt if there is news. While upstream cannot be reached, a landing waits for the next retry. */
  wake(): void {
    this.pulls.wake();
    if (!this.#settings()) {
      this.#tried.settings = '';
      return;
    }
    const { settings, tips } = this.#wanted();
    if (settings !== this.#tried.settings || (tips !== this.#tried.tips && !this.#unreachable)) void this.sync();
  }

  /** Resolves when an attempt that began after this call has ended. It never rejects. */
  sync(): Promise<void> {
    return this.#attempts.now();
  }

  async close(): Promise<void> {
    for (const stopListening of this.#listenings) stopListening();
    this.#closing.abort();
    await Promise.all([this.#attempts.close(), this.pulls.close()]);
  }

  #settings(): MirrorSettings | undefined {
    const { broker, project } = this.#repository;
    return this.#closing.signal.aborted ? undefined : broker.business.projects.get(project)?.mirror;
  }

  #wanted(): { settings: string; tips: string } {
    const { broker, project } = this.#repository;
    const tips = protectedBranches(broker, projectNamed(broker, project)).map(({ branch, tip }) => [branch, tip]);
    return { settings: JSON.stringify(this.#settings()), tips: JSON.stringify(tips) };
  }

  #logFailure(error: unknown): string {
    const { log, project } = this.#repository;
    if (!this.#closing.signal.aborted) log.error({ err: error, project }, 'the mirror failed');
    return "Landgate failed. The service's log says why.";
  }

  async #attempt(): Promise<void> {
    const { broker, project } = this.#repository;
    const settings = this.#settings();
    if (!settings) return;
    let failure: string | null;
    try {
      this.#tried = this.#wanted();
      beginMirror(broker, project, settings.url);
      failure = await mirrorOnce(this.#repository, await upstreamOf(this.#repository, this.closing), this.closing);
      this.#unreachable = false;
    } catch (error) {
      failure = error instanceof Refusal ? error.message : this.#logFailure(error);
      this.#unreachable = true;
    }
    if (this.#closing.signal.aborted) return;
    this.#failures = failure ? this.#failures + 1 : 0;
    // Each attempt renews an App's token, with which gates fetch LFS files too.
    const longest = readForgeSecrets(broker.home, project).app ? APP_LOOK_SECONDS : Infinity;
    const pause = 1000 * secondsUntilNextAttempt(this.#failures, Math.min(settings.pollSeconds, longest));
    this.#attempts.after(pause);
    recordAttempt(broker, project, settings.url, failure, new Date(Date.now() + pause));
    this.wake();
  }
}
