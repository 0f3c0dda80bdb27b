import { GitFailure } from '../../git/git-failure.js';
import type { CandidateId, CommitId, TreeId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { flagRegenerated } from '../flags/content-checks.js';
import { commitToRegenerate, keyOf, type Regeneration, regenerate } from '../landing/regenerate.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';

/** Each landing that passes makes a regeneration start again. From this try on, none passes. */
const LAST_PASSED_TRY = 3;
const MOST_LOSSES = 2;
/** The key of an attempt of which a prune has taken a part. */
const LOST = '';

interface Attempt {
  key: string;
  tries: number;
  losses: number;
  controller: AbortController;
  /** What the commands run on. */
  commit?: CommitId;
  result?: TreeId | Refusal;
}

/** Returns whether it will be made again. */
function lose(attempt: Attempt): boolean {
  if (attempt.losses === MOST_LOSSES) return false;
  attempt.losses++;
  attempt.key = LOST;
  return true;
}

/** The regenerations for one branch's landings. They run beside the queue's step, which their end wakes. */
export class Regenerations {
  readonly #repository: Repository;
  readonly #pins: Pins;
  readonly #attempts = new Map<CandidateId, Attempt>();
  readonly #running = new Set<Promise<void>>();

  constructor(repository: Repository, pins: Pins) {
    this.#repository = repository;
    this.#pins = pins;
  }

  get commitsInUse(): CommitId[] {
    return [...this.#attempts.values()].flatMap(({ commit }) => commit ?? []);
  }

  /** Whether the merge that asked for it should be made again: to take in the result, or since a prune took its tree. */
  hasNews(wanted: Regeneration): boolean {
    return !!this.resultOf(wanted) || this.#attempts.get(wanted.candidate)?.key === LOST;
  }

  resultOf(wanted: Regeneration): TreeId | Refusal | undefined {
    const attempt = this.#attempts.get(wanted.candidate);
    return attempt?.key === keyOf(wanted) ? attempt.result : undefined;
  }

  /** Has it running. Returns whether other landings may pass meanwhile. */
  want(wanted: Regeneration): boolean {
    const earlier = this.#attempts.get(wanted.candidate);
    const attempt = earlier?.key === keyOf(wanted) ? earlier : this.#start(wanted, earlier);
    return attempt.tries < LAST_PASSED_TRY;
  }

  /** A result has no ref until its commit is built, so a prune can take it. Returns whether it will be made again. */
  giveUpAsLost(candidate: CandidateId): boolean {
    const attempt = this.#attempts.get(candidate);
    return typeof attempt?.result === 'string' && lose(attempt);
  }

  /** Ends and forgets those of all other candidates. */
  keepOnly(candidates: CandidateId[]): void {
    for (const [candidate, { controller }] of this.#attempts) {
      if (candidates.includes(candidate)) continue;
      controller.abort();
      this.#attempts.delete(candidate);
    }
  }

  async close(): Promise<void> {
    this.keepOnly([]);
    await Promise.all(this.#running);
  }

  #start(wanted: Regeneration, earlier: Attempt | undefined): Attempt {
    const { broker, project } = this.#repository;
    earlier?.controller.abort();
    const attempt: Attempt = {
      key: keyOf(wanted),
      tries: (earlier?.tries ?? 0) + 1,
      losses: earlier?.losses ?? 0,
      controller: new AbortController(),
    };
    this.#attempts.set(wanted.candidate, attempt);
    const running = this.#carryOut(wanted, attempt)
      .catch((error: Error) => new Refusal('merge-failed', `${wanted.candidate} could not be merged: ${error.message}`))
      .then((result) => {
        attempt.result = result;
        this.#running.delete(running);
        broker.changes.announce([project]);
      });
    this.#running.add(running);
    return attempt;
  }

  /** Gives nothing if a prune took the merged tree before it had a ref. */
  async #carryOut(wanted: Regeneration, attempt: Attempt): Promise<Attempt['result']> {
    const repository = this.#repository;
    try {
      attempt.commit = await commitToRegenerate(repository.gitDir, wanted);
      await this.#pins.add(attempt.commit, wanted.onto);
    } catch (error) {
      if (error instanceof GitFailure && lose(attempt)) return undefined;
      throw error;
    }
    const result = await regenerate(repository, wanted, attempt.commit, attempt.controller.signal);
    if (!(result instanceof Refusal)) await flagRegenerated(repository, wanted.candidate, wanted.tree, result);
    return result;
  }
}
