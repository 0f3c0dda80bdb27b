import { trailHead } from '../../broker/store/trail.js';
import { landedBranches, pruningStart, recordPruned } from '../../broker/tasks/landed-branches.js';
import { ownerOf } from '../../broker/tasks/working-branches.js';
import { GitFailure } from '../../git/git-failure.js';
import { listRefs } from '../../git/refs.js';
import { runGit } from '../../git/start-git.js';
import { branchRef } from '../../protocol/ids.js';
import { openPushesOf } from '../push/open-pushes.js';
import type { Repository } from '../repository/repository.js';

const TRIES = 3;
/** Landings wait while this runs, so it waits for no lock file. */
const IMPATIENT = { 'core.packedRefsTimeout': '0', 'core.filesRefLockTimeout': '0' };

/** Deletes working branches whose work has landed. Their commits keep their refs as candidates. */
export class Pruner {
  readonly #repository: Repository;
  /** The landings up to this event have been dealt with. */
  #doneUpTo: number;
  #failures = 0;

  constructor(repository: Repository) {
    this.#repository = repository;
    this.#doneUpTo = pruningStart(repository.broker, repository.project);
  }

  /** One turn of the lock and one git command serve all that has landed since the last time. Returns whether it is done. */
  async prune(): Promise<boolean> {
    const { broker, project, log } = this.#repository;
    const head = trailHead(broker).seq;
    try {
      const isDue = landedBranches(broker, project, this.#doneUpTo).length > 0;
      if (isDue && !(await this.#deleteUnmoved())) return false;
    } catch (error) {
      if (!(error instanceof GitFailure) || error.timedOut) throw error;
      // A push to one of the branches, or the packing of refs, came between.
      if (++this.#failures < TRIES) return false;
      log.warn({ err: error, project }, 'landed branches could not be deleted, and stay');
    }
    this.#doneUpTo = head;
    this.#failures = 0;
    return true;
  }

  /** Returns whether it is done: a branch whose owner is pushing waits for a later round. */
  async #deleteUnmoved(): Promise<boolean> {
    const { broker, project, gitDir, writers } = this.#repository;
    const openPushes = openPushesOf(this.#repository);
    const refs = (await listRefs(gitDir, 'refs/heads')).filter(({ symbolic }) => !symbolic);
    const tips = new Map(refs.map(({ name, object }) => [name, object]));
    return this.#repository.withLock(async (lock) => {
      const unmoved = landedBranches(broker, project, this.#doneUpTo).filter(
        ({ branch, commit }) => tips.get(branchRef(branch)) === commit,
      );
      const due = unmoved.filter(({ branch }) => !openPushes.has(ownerOf(broker, project, branch)));
      if (due.length > 0) {
        // A push may have written its ref since the listing, so git itself must find each branch still at its commit.
        const input = due.map(({ branch, commit }) => `delete ${branchRef(branch)}\0${commit}\0`).join('');
        const options = { input, config: IMPATIENT, descriptors: [writers.descriptor] };
        await openPushes.holdBack(runGit(gitDir, ['update-ref', '--no-deref', '-z', '--stdin'], options));
        recordPruned(lock, due);
      }
      return due.length === unmoved.length;
    });
  }
}
