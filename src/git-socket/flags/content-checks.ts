import { recordAnswer } from '../../broker/flags/flag-record.js';
import { candidateById } from '../../broker/tasks/candidates.js';
import { type Finding, newInCommits, newInTree } from '../../git/content/new-content.js';
import { withoutSecret } from '../../git/content/secrets.js';
import { CONTENT_FLAGS, FLAG_LIMITS } from '../../protocol/flags.js';
import type { CandidateId, TreeId } from '../../protocol/ids.js';

import { endsWithin } from '../projects/patience.js';
import type { ServedRepository } from '../repository/served-repository.js';
import { contentAnswer } from './content-answers.js';

/** How long a submit waits for its flags. The check goes on after that. */
const PATIENCE_MS = 2000;
const FINDINGS_PER_KIND = 1000;

const UNCHECKED = `SELECT candidate FROM tasks WHERE state = 'open' AND project = ? AND candidate NOT NULL
  AND NOT EXISTS (SELECT 1 FROM flag_checks WHERE candidate = tasks.candidate AND kind = 'secret')`;

type Place = Pick<ServedRepository, 'broker' | 'project' | 'gitDir' | 'log'>;

interface Search {
  findings: Finding[];
  brokeOff?: string;
}

/** It ends at the deadline or at a fault with what it has found so far. */
async function search(
  { log, project }: Place,
  find: (signal: AbortSignal) => AsyncIterable<Finding>,
  stop = new AbortController(),
): Promise<Search> {
  const findings: Finding[] = [];
  const counts = new Map<string, number>();
  const timer = setTimeout(() => stop.abort(), FLAG_LIMITS.searchSeconds * 1000);
  try {
    for await (const finding of find(stop.signal)) {
      const count = counts.get(finding.kind) ?? 0;
      counts.set(finding.kind, count + 1);
      if (count < FINDINGS_PER_KIND)
        findings.push({ ...finding, paths: await Promise.all(finding.paths.map(withoutSecret)) });
    }
    return { findings };
  } catch (error) {
    if (stop.signal.aborted)
      return { findings, brokeOff: `The search took over ${FLAG_LIMITS.searchSeconds} seconds.` };
    log.warn({ err: error, project }, 'a candidate could not be searched for flags');
    return { findings, brokeOff: "The search failed. The service's log says why." };
  } finally {
    clearTimeout(timer);
  }
}

/** Raises flags for what a `regenerate` command wrote. It clears none: the candidate's own commits have their own search. */
export async function flagRegenerated(place: Place, id: CandidateId, before: TreeId, after: TreeId): Promise<void> {
  const { findings, brokeOff } = await search(place, (signal) => newInTree(place.gitDir, after, [before], signal));
  for (const kind of CONTENT_FLAGS) {
    const answer = contentAnswer(kind, findings, brokeOff);
    if (answer.state !== 'clear') recordAnswer(place.broker, id, kind, answer);
  }
}

/** Searches each candidate's commits once, outside the lock and the queue's step, so that no landing waits for it. */
export class ContentChecks {
  readonly #place: Place;
  readonly #underWay = new Map<CandidateId, { stop: AbortController; done: Promise<void> }>();
  #closed = false;

  constructor(place: Place) {
    this.#place = place;
  }

  /** Starts the search of each latest round that has had none, such as one that a restart cut short. */
  resume(): void {
    if (this.#closed) return;
    const { broker, project, log } = this.#place;
    for (const id of broker.column<CandidateId>(UNCHECKED, project)) {
      if (this.#underWay.has(id)) continue;
      const stop = new AbortController();
      const done = this.#check(id, stop)
        .catch((error: unknown) => log.error({ err: error, project }, 'flags could not be stored'))
        .finally(() => this.#underWay.delete(id));
      this.#underWay.set(id, { stop, done });
    }
  }

  /** For a round that has just been submitted, so that its first reader sees its flags. */
  async check(id: CandidateId): Promise<void> {
    this.resume();
    await endsWithin(PATIENCE_MS, Promise.resolve(this.#underWay.get(id)?.done));
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const { stop } of this.#underWay.values()) stop.abort();
    await Promise.all([...this.#underWay.values()].map(({ done }) => done));
  }

  async #check(id: CandidateId, stop: AbortController): Promise<void> {
    const { broker, gitDir } = this.#place;
    const candidate = candidateById(broker, id);
    const { findings, brokeOff } = await search(this.#place, (signal) => newInCommits(gitDir, candidate, signal), stop);
    if (this.#closed) return;
    broker.atomically(() => {
      for (const kind of CONTENT_FLAGS) recordAnswer(broker, id, kind, contentAnswer(kind, findings, brokeOff));
    });
  }
}
