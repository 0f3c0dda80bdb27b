import { isOutage, projectBusy } from '../../broker/settings/outages.js';
import { DEADLINES } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import { Attempts } from '../attempts.js';
import { voidLapsed } from '../landing/void-lapsed.js';
import { diagnose, fingerprintOf, requireSound, stallOf, stirOf } from '../repository/damage.js';
import { diskFull } from '../repository/disk-full.js';
import { recordDirectPushes, restoreHooks } from '../repository/hooks.js';
import { recover } from '../repository/recovery.js';
import type { Repository } from '../repository/repository.js';
import { clearLeftovers, configureRepository } from '../repository/repository-setup.js';
import { pinLeftovers } from '../submit/pin-candidates.js';
import { branchesWithOwnersDue } from './code-owners.js';
import { lookForDrift } from './look-for-drift.js';
import { endsWithin } from './patience.js';
import { protectionIsDue } from './protection.js';
import { Pruner } from './prune-branches.js';

export interface Serving {
  remote: string;
  /** Removes what an earlier service's gate runs left. */
  clearRuns(): Promise<void>;
  /** Wakes the queue and the mirror. */
  wake(): void;
}

/** Whether a `protect` list, or the CODEOWNERS of a tip, waits to be put in force under the lock. */
function settingsAreDue(repository: Repository): boolean {
  return protectionIsDue(repository) || branchesWithOwnersDue(repository).length > 0;
}

/** Looks after one project in rounds: it recovers it, finds what happened behind the service's back, and tidies up. */
export class Watch {
  readonly #repository: Repository;
  readonly #serving: Serving;
  readonly #pruner: Pruner;
  readonly #rounds = new Attempts(async () => {
    this.#begunAt = performance.now();
    if (!this.#closed) await this.#look().catch((error: unknown) => this.#report(error));
    this.#begunAt = undefined;
  });
  /** Once the project has been served, a lock file or a gate's ref may belong to something that is alive. */
  #wasServed = false;
  #soundAs: string | undefined;
  /** How the repository was when the last round that left nothing undone began. */
  #quietAs: string | undefined;
  #begunAt: number | undefined;
  #closed = false;

  constructor(repository: Repository, serving: Serving) {
    this.#repository = repository;
    this.#serving = serving;
    this.#pruner = new Pruner(repository);
  }

  /** Whether there is no sign that a round would find anything. It can miss a change, so each project also has its turn. */
  get seemsQuiet(): boolean {
    const repository = this.#repository;
    return !repository.obstacle && !stallOf(repository) && stirOf(repository) === this.#quietAs;
  }

  /** Resolves when a round that began after this call has ended. It never rejects. */
  round(): Promise<void> {
    return this.#rounds.now();
  }

  /** A round, for a caller who is about all projects. The patience counts from when the round under way began. */
  async glance(patienceMs: number): Promise<void> {
    const spent = performance.now() - (this.#begunAt ?? performance.now());
    await endsWithin(stallOf(this.#repository) ? 0 : patienceMs - spent, this.round());
  }

  /** A round, for a caller who is about this project, if it could change the answer. */
  async catchUp(): Promise<void> {
    const repository = this.#repository;
    const isDue = repository.obstacle || settingsAreDue(repository) || fingerprintOf(repository) !== this.#soundAs;
    if (!isDue || stallOf(repository)) return;
    if (!(await endsWithin(DEADLINES.repositoryLock * 1000, this.round())))
      throw (
        stallOf(repository) ?? projectBusy(repository.project, `It did not answer in ${DEADLINES.repositoryLock} s.`)
      );
  }

  /** After an edit of the business file: starts a round if the project is new, or its settings are due. */
  followEdit(): void {
    if (this.#repository.obstacle || settingsAreDue(this.#repository)) void this.round();
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#rounds.close();
  }

  async #look(): Promise<void> {
    const repository = this.#repository;
    const [fingerprint, stir] = [fingerprintOf(repository), stirOf(repository)];
    this.#quietAs = undefined;
    if (repository.obstacle) await this.#recover();
    else if (repository.stall || fingerprint !== this.#soundAs) {
      await requireSound(repository);
      this.#soundAs = fingerprint;
    }
    repository.stall = undefined;
    // Taking the lock puts them in force, and shows that the lock can be had.
    if (settingsAreDue(repository) || repository.lockLine.stall) await repository.withLock(() => {});
    if (!repository.broker.business.projects.has(repository.project)) return;
    recordDirectPushes(repository);
    await pinLeftovers(repository);
    await voidLapsed(repository);
    await lookForDrift(repository);
    if (await this.#pruner.prune()) this.#quietAs = stir;
  }

  async #recover(): Promise<void> {
    const repository = this.#repository;
    await recover(repository, {
      before: async () => {
        if (!this.#wasServed) await clearLeftovers(repository.gitDir);
      },
      after: async () => {
        restoreHooks(repository);
        await configureRepository(repository.gitDir, this.#serving.remote);
        const inForce = repository.broker.business.projects.has(repository.project);
        if (inForce && !this.#wasServed) await this.#serving.clearRuns();
        this.#wasServed = true;
      },
    });
    this.#soundAs = fingerprintOf(repository);
    this.#serving.wake();
  }

  async #report(failure: unknown): Promise<void> {
    const repository = this.#repository;
    const error = await diagnose(repository, failure);
    if (error instanceof Refusal && isOutage(error)) return;
    if (repository.obstacle) repository.obstacle = diskFull(error) ?? repository.obstacle;
    if (!this.#closed) repository.log.error({ err: error, project: repository.project }, 'the patrol failed');
  }
}
