import { posix } from 'node:path';
import type { Business } from '../../broker/settings/business.js';
import { changedPaths } from '../../git/changed-paths.js';
import type { CandidateId, CommitId } from '../../protocol/ids.js';

/** A candidate that lacks an early run, with how things stand for it. */
export interface Due {
  id: CandidateId;
  tip: CommitId;
  news: number;
}

interface Note {
  tip: CommitId;
  news: number;
  business: Business;
  /** What bears on its merge. */
  paths: string[];
  isTouched: boolean;
}

/** Paths that differ only in case or Unicode form can conflict too. */
function folded(path: string): string {
  return path.normalize().toLowerCase();
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Tells whether a path is one of the changed ones, or lies above or below one. */
function nearAnyOf(changed: string[]): (path: string) => boolean {
  const files = new Set(changed.map(folded));
  const folders = new Set([...files].flatMap(foldersOf));
  return (path) => folders.has(path) || [path, ...foldersOf(path)].some((name) => files.has(name));
}

/**
 * The candidates that were found to have no early run to make, most often for a conflict. Merging them all again after
 * each landing would cost more than the landing, so each waits for news of its task or for a change to its paths.
 */
export class PassedOver {
  readonly #gitDir: string;
  /** In the order in which they were last looked at. */
  readonly #notes = new Map<CandidateId, Note>();

  constructor(gitDir: string) {
    this.#gitDir = gitDir;
  }

  note({ id, tip, news }: Due, business: Business, paths: string[], conflicts: string[] = []): void {
    const own = new Set(paths);
    // A conflict at another path comes of a rename, which git works out from the files around it.
    const isRenamed = conflicts.some((path) => !own.has(path));
    const around = isRenamed ? [...paths, ...conflicts].map((path) => posix.dirname(path)) : [];
    this.#notes.delete(id);
    const watched = new Set([...paths, ...conflicts, ...around].map(folded));
    this.#notes.set(id, { tip, news, business, paths: [...watched], isTouched: false });
  }

  forget(id: CandidateId): void {
    this.#notes.delete(id);
  }

  /** Those that are worth a look: first the new ones and those with news, then those whose paths have changed. */
  async sift(due: Due[], business: Business): Promise<Due[]> {
    const byId = new Map(due.map((entry) => [entry.id, entry]));
    const moves = new Map<string, (path: string) => boolean>();
    const touched: Due[] = [];
    for (const [id, note] of this.#notes) {
      const now = byId.get(id);
      if (now?.news !== note.news || note.business !== business) {
        this.#notes.delete(id);
        continue;
      }
      if (!note.isTouched && note.tip !== now.tip) {
        const move = `${note.tip} ${now.tip}`;
        const isNear = moves.get(move) ?? nearAnyOf((await changedPaths(this.#gitDir, note.tip, now.tip)).paths);
        moves.set(move, isNear);
        Object.assign(note, { tip: now.tip, isTouched: note.paths.some(isNear) });
      }
      if (note.isTouched) touched.push(now);
    }
    return [...due.filter(({ id }) => !this.#notes.has(id)), ...touched];
  }
}
