import { wayOfLanding } from '../../broker/forge/upstream-commits.js';
import type { QueuedLanding } from '../../broker/landing/landings.js';
import { candidateById, pathsOf } from '../../broker/tasks/candidates.js';
import { GitFailure } from '../../git/git-failure.js';
import { secureCommits } from '../../git/secure-commits.js';
import { type CommitId, type LandingId, type TaskId, taskOf } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { LandingCommit } from '../landing/landing-commit.js';
import { NotRegenerated } from '../landing/regenerate.js';
import { diagnose, requireSound } from '../repository/damage.js';
import { diskFull } from '../repository/disk-full.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { buildPinned } from './build-pinned.js';
import { Regenerations } from './regenerations.js';

const MERGE_TRIES = 3;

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

/** The commits that a branch's queue would make. They are kept, so that a link keeps its commit while its parent and title stay. */
export class Chain {
  links: Link[] = [];
  parked: Parked[] = [];
  readonly regenerations: Regenerations;
  readonly #repository: Repository;
  readonly #pins: Pins;
  /** How often each landing's merge has passed its deadline while git did other work in time. */
  readonly #timeouts = new Map<LandingId, number>();
  #built = new Map<string, LandingCommit | Refusal>();

  constructor(repository: Repository, pins: Pins) {
    this.regenerations = new Regenerations(repository, pins);
    this.#pins = pins;
    this.#repository = repository;
  }

  /** Once it has `enough` links it makes no further merge. Returns whether that has left it short of `length`. */
  async rebuild(tip: CommitId, landings: QueuedLanding[], length: number, enough = length): Promise<boolean> {
    const { broker, project } = this.#repository;
    const built = new Map<string, LandingCommit | Refusal>();
    const links: Link[] = [];
    const parked: Parked[] = [];
    let isShort = false;
    const isParked = (task: TaskId): boolean => parked.some(({ landing }) => landing.task === task);
    // While a landing's files are regenerated, only those that change none of its paths may pass it.
    const awaited = new Set<string>();
    const mustWait = (paths: string[]): boolean => paths.some((path) => awaited.has(path));
    const wait = (landing: QueuedLanding, paths: string[]): void => {
      for (const path of paths) awaited.add(path);
      parked.push({ landing, refusal: undefined, atHead: false });
    };
    this.regenerations.keepOnly(landings.map(({ candidate }) => candidate));

    for (const landing of landings) {
      if (links.length === length) break;
      if (landing.stackedOn && isParked(taskOf(landing.stackedOn))) {
        parked.push({ landing, refusal: undefined, atHead: false });
        continue;
      }
      const known = awaited.size > 0 ? pathsOf(broker, landing.candidate) : [];
      if (mustWait(known)) {
        wait(landing, known);
        continue;
      }
      const parent = links.at(-1)?.commit ?? tip;
      const { strategy, merges } = wayOfLanding(broker, { id: landing.task, project, into: landing.branch });
      const key = `${landing.id} ${parent} ${strategy} ${JSON.stringify(merges)} ${landing.title}`;
      const kept = this.#built.get(key);
      isShort = !kept && links.length >= enough;
      if (isShort) break;
      const isStale = kept instanceof NotRegenerated && this.regenerations.hasNews(kept.wanted);
      const result = (!isStale && kept) || (await this.#buildInTime(landing, parent, links.length === 0));
      if (!result) break;
      this.#timeouts.delete(landing.id);
      built.set(key, result);
      if (result instanceof NotRegenerated) {
        // One command at a time: whatever lands first, the other would have to be run again.
        const mayBePassed = awaited.size > 0 || this.regenerations.want(result.wanted);
        wait(landing, result.paths);
        if (!mayBePassed) break;
      } else if (result instanceof Refusal) parked.push({ landing, refusal: result, atHead: links.length === 0 });
      else links.push({ ...result, landing });
    }
    [this.#built, this.links, this.parked] = [built, links, parked];
    return isShort;
  }

  /** Forgets the commits if one has lost an object, so that they are all built again. */
  async clearIfBroken(): Promise<void> {
    const [first] = this.links;
    const commits = this.links.map(({ commit }) => commit);
    if (first) await secureCommits(this.#repository.gitDir, first.parent, commits).catch(() => this.clear());
  }

  clear(): void {
    [this.#built, this.links, this.parked] = [new Map(), [], []];
    this.#timeouts.clear();
    this.regenerations.keepOnly([]);
  }

  /** A merge that has passed its deadline ends the chain. It is tried again only at the head, so those ahead do not wait. */
  async #buildInTime(
    landing: QueuedLanding,
    parent: CommitId,
    atHead: boolean,
  ): Promise<LandingCommit | Refusal | undefined> {
    const earlier = this.#timeouts.get(landing.id) ?? 0;
    if (earlier > 0 && !atHead) return undefined;
    try {
      return await this.#build(landing, parent);
    } catch (error) {
      if (!(error instanceof GitFailure) || !error.timedOut) throw error;
      const timeouts = earlier + ((await this.#wasSlowAlone(error)) ? 1 : 0);
      this.#timeouts.set(landing.id, timeouts);
      if (timeouts >= MERGE_TRIES)
        return new Refusal(
          'merge-failed',
          `Git could not merge ${landing.candidate} in ${MERGE_TRIES} tries: ${error.stderr}`,
          { next: 'Split the change, or run landgate sync and submit again. If the machine was busy, land it again.' },
        );
      if (atHead) throw await diagnose(this.#repository, error);
      return undefined;
    }
  }

  /** A git that never got its turn says nothing about the candidate, and nor does one in a project whose gits all stall. */
  async #wasSlowAlone({ killed }: GitFailure): Promise<boolean> {
    if (!killed) return false;
    await requireSound(this.#repository).catch(async (error: unknown) => {
      throw await diagnose(this.#repository, error);
    });
    return true;
  }

  async #build(landing: QueuedLanding, parent: CommitId): Promise<LandingCommit | Refusal> {
    const { task, candidate, title, branch, decision } = landing;
    const { broker, project, gitDir } = this.#repository;
    const way = wayOfLanding(broker, { id: task, project, into: branch });
    const regenerated = this.regenerations.resultOf.bind(this.regenerations);
    const work = { candidate: candidateById(broker, candidate), title, into: branch, ...way, decision, regenerated };
    return buildPinned(gitDir, this.#pins, work, parent).catch(async (error: unknown) => {
      if (!(error instanceof GitFailure) || error.timedOut) throw error;
      // Damage to the repository says nothing about the candidate.
      const cause = await diagnose(this.#repository, error);
      if (cause !== error) throw cause;
      if (!diskFull(error) && this.regenerations.giveUpAsLost(candidate)) return this.#build(landing, parent);
      return (
        diskFull(error) ??
        new Refusal('merge-failed', `Git could not merge ${candidate}: ${error.stderr.slice(0, 1000)}`)
      );
    });
  }
}
