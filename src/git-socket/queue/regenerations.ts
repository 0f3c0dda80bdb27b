import type { CandidateId, TreeId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { flagRegenerated } from '../flags/content-checks.js';
import { keyOf, type Regeneration, regenerate } from '../landing/regenerate.js';
import type { Repository } from '../repository/repository.js';

/** Each landing that passes makes a regeneration start again. From this try on, none passes. */
const LAST_PASSED_TRY = 3;
const MOST_LOSSES = 2;

interface Attempt {
  key: string;
  tries: number;
  losses: number;
  controller: AbortController;
  result?: TreeId | Refusal;
}

/** The regenerations for one branch's landings. They run beside the queue's step, which their end wakes. */
export class Regenerations {
  readonly #repository: Repository;
  readonly #attempts = new Map<CandidateId, Attempt>();
  readonly #running = new Set<Promise<void>>();

  constructor(repository: Repository) {
    this.#repository = repository;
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
    if (typeof attempt?.result !== 'string' || attempt.losses === MOST_LOSSES) return false;
    attempt.losses++;
    attempt.key = '';
    return true;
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
    const running = regenerate(this.#repository, wanted, attempt.controller.signal)
      .then(async (result) => {
        if (!(result instanceof Refusal))
          await flagRegenerated(this.#repository, wanted.candidate, wanted.tree, result);
        return result;
      })
      .catch((error: Error) => new Refusal('merge-failed', `${wanted.candidate} could not be merged: ${error.message}`))
      .then((result) => {
        attempt.result = result;
        this.#running.delete(running);
        broker.changes.announce([project]);
      });
    this.#running.add(running);
    return attempt;
  }
}
