import { candidateById } from '../../broker/candidates.js';
import type { QueuedLanding } from '../../broker/landings.js';
import { wayOfLanding } from '../../broker/upstream-commits.js';
import { GitFailure } from '../../git/git-failure.js';
import { type CommitId, type TaskId, taskOf } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { diskFull } from '../disk-full.js';
import { buildLandingCommit, type LandingCommit } from '../landing-commit.js';
import type { Repository } from '../repository.js';

/** A landing as a commit on top of those ahead of it. */
export interface Link extends LandingCommit {
  landing: QueuedLanding;
}

/** A landing that cannot be merged. It is refused only once nothing is ahead of it, since that may yet fail. */
export interface Parked {
  landing: QueuedLanding;
  refusal: Refusal | undefined;
  atHead: boolean;
}

/** The commits that a branch's queue would make. They are kept, so that a link keeps its commit while its parent does. */
export class Chain {
  links: Link[] = [];
  parked: Parked[] = [];
  readonly #repository: Repository;
  #built = new Map<string, LandingCommit | Refusal>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async rebuild(tip: CommitId, landings: QueuedLanding[], length: number): Promise<void> {
    const { broker, project } = this.#repository;
    const built = new Map<string, LandingCommit | Refusal>();
    const links: Link[] = [];
    const parked: Parked[] = [];
    const isParked = (task: TaskId): boolean => parked.some(({ landing }) => landing.task === task);

    for (const landing of landings) {
      if (links.length === length) break;
      if (landing.stackedOn && isParked(taskOf(landing.stackedOn))) {
        parked.push({ landing, refusal: undefined, atHead: false });
        continue;
      }
      const parent = links.at(-1)?.commit ?? tip;
      const { strategy } = wayOfLanding(broker, { id: landing.task, project, into: landing.branch });
      const key = `${landing.id} ${parent} ${strategy}`;
      const result = this.#built.get(key) ?? (await this.#build(landing, parent));
      built.set(key, result);
      if (result instanceof Refusal) parked.push({ landing, refusal: result, atHead: links.length === 0 });
      else links.push({ ...result, landing });
    }
    [this.#built, this.links, this.parked] = [built, links, parked];
  }

  clear(): void {
    [this.#built, this.links, this.parked] = [new Map(), [], []];
  }

  async #build(
    { task, candidate, title, branch, decision }: QueuedLanding,
    parent: CommitId,
  ): Promise<LandingCommit | Refusal> {
    const { broker, project, gitDir } = this.#repository;
    const way = wayOfLanding(broker, { id: task, project, into: branch });
    const work = { candidate: candidateById(broker, candidate), title, into: branch, ...way, decision };
    return buildLandingCommit(gitDir, work, parent).catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
      return (
        diskFull(error) ??
        new Refusal('merge-failed', `Git could not merge ${candidate}: ${error.stderr.slice(0, 1000)}`)
      );
    });
  }
}
