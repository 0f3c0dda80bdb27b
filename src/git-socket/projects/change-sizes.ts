import type { Candidate } from '../../broker/tasks/candidates.js';
import { openTasks } from '../../broker/tasks/open-tasks.js';
import { gitFields } from '../../git/start-git.js';
import type { CandidateId } from '../../protocol/ids.js';
import type { ChangeSize } from '../../protocol/operations/messages.js';
import { stallOf } from '../repository/damage.js';
import type { Repository } from '../repository/repository.js';
import { endsWithin } from './patience.js';

/** How long a caller waits for git. The count goes on, and a later caller gets it. */
const PATIENCE_MS = 2000;

export interface Measured {
  size: ChangeSize;
  /** The paths of the base that the change edits, moves or deletes. */
  existing: string[];
  /** Whether it changes a file whose lines git does not count. */
  binary: boolean;
  /** The mode, object and name of each changed file afterwards. */
  results: string[];
}

const DIFFS = ['diff-tree', '--stdin', '--always', '-r', '-z', '--raw', '--numstat', '--find-renames'];

/** One git measures them all. For each, it prints the commit, a raw entry for each file, and then each file's counts. */
export async function measure(gitDir: string, candidates: Candidate[]): Promise<Measured[]> {
  const input = candidates.map(({ base, commit }) => `${commit} ${base}\n`).join('');
  const fields = await gitFields(gitDir, DIFFS, { input });
  let index = 0;
  return candidates.map(() => {
    const measured: Measured = { size: { files: 0, added: 0, removed: 0 }, existing: [], binary: false, results: [] };
    for (index++; fields[index]?.startsWith(':'); measured.size.files++) {
      const [, mode, , object, status] = fields[index]?.split(' ') ?? [];
      const letter = status?.charAt(0);
      if (letter !== 'A') measured.existing.push(fields[index + 1] ?? '');
      index += letter === 'R' ? 3 : 2;
      measured.results.push(`${mode} ${object} ${fields[index - 1]}`);
    }
    for (let file = 0; file < measured.size.files; file++) {
      // A binary file has a dash for each count, and the two names of a moved one are fields of their own.
      const [added, removed, ...name] = fields[index]?.split('\t') ?? [];
      measured.binary ||= added === '-';
      measured.size.added += Number(added) || 0;
      measured.size.removed += Number(removed) || 0;
      index += name.join('\t') ? 1 : 3;
    }
    return measured;
  });
}

interface Count {
  done: Promise<void>;
  measured?: Measured;
}

const countsOf = new WeakMap<Repository, Map<CandidateId, Count>>();

/** A candidate never changes, so each is measured once. One that git is slow or unable to measure is left out. */
export async function changeSizes(repository: Repository, wanted: Candidate[]): Promise<Map<CandidateId, Measured>> {
  const { broker, project, gitDir, log } = repository;
  const counts = countsOf.get(repository) ?? new Map<CandidateId, Count>();
  countsOf.set(repository, counts);
  const fresh = stallOf(repository) ? [] : wanted.filter(({ id }) => !counts.has(id));
  if (fresh.length > 0) {
    const open = new Set(openTasks(broker, project).map(({ candidate }) => candidate));
    for (const id of counts.keys()) if (!open.has(id)) counts.delete(id);
    const done: Promise<void> = measure(gitDir, fresh).then(
      (all) => fresh.forEach(({ id }, index) => counts.set(id, { done, measured: all[index] })),
      (error: unknown) => {
        for (const { id } of fresh) counts.delete(id);
        log.warn({ err: error, project }, 'candidates could not be measured');
      },
    );
    for (const { id } of fresh) counts.set(id, { done });
  }
  await endsWithin(PATIENCE_MS, Promise.all(wanted.map(async ({ id }) => counts.get(id)?.done)));
  return new Map([...counts].flatMap(([id, { measured }]) => (measured ? [[id, measured]] : [])));
}
