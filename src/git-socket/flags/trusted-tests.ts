import { isUtf8 } from 'node:buffer';
import { type Cursor, type Move, nextMove, pastOf, type Stretch } from '../../broker/flags/branch-moves.js';
import { flagsOf } from '../../broker/flags/flag-record.js';
import { candidateById } from '../../broker/tasks/candidates.js';
import type { ChangedFile, FileVersion } from '../../git/changed-paths.js';
import { replaceFiles } from '../../git/merging/scratch-index.js';
import { treeOf } from '../../git/refs.js';
import type { CandidateId, CommitId, TaskId, TreeId } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import type { Repository } from '../repository/repository.js';
import { changedTests, renamesIn } from './test-files.js';

/** A file of the tests that a merged tree does not have as it is trusted. */
export interface TestEdit {
  path: string;
  /** Nothing for a file that the candidate adds. */
  trusted: FileVersion | undefined;
  /** What the candidate does to it. */
  change?: 'adds' | 'edits' | 'deletes';
  /** The first landing that changed it with no person's approval. */
  since?: TaskId;
}

export interface PutBack {
  tree: TreeId;
  edits: TestEdit[];
  /** False if git could not be given one of the names. */
  isWhole: boolean;
}

const START: Cursor = { tip: 0, landing: 0 };

const isSame = (one: FileVersion | undefined, other: FileVersion | undefined): boolean =>
  one?.object === other?.object && one?.mode === other?.mode;

/**
 * A branch's trusted tests: each file as a person last approved it, or else as it was imported or first landed. They are
 * worked out from the record, and kept as the files in which the tip differs from them.
 */
export class TrustedTests {
  readonly #repository: Repository;
  /** What is still to be followed. The last is the branch itself, which has no end. */
  readonly #ahead: Stretch[];
  readonly testPaths: string[];
  readonly #unread = new Map<string, TestEdit>();
  #cursor = START;
  #tree: TreeId | undefined;

  constructor(repository: Repository, branch: string, testPaths: string[]) {
    this.#repository = repository;
    this.#ahead = pastOf(repository.broker, repository.project, branch);
    this.testPaths = testPaths;
  }

  /** Follows the branch to its tip, for as long as there is time. Returns whether it got there. */
  async catchUp(hasTime: () => boolean): Promise<boolean> {
    const { broker, gitDir, project } = this.#repository;
    do {
      const [stretch] = this.#ahead;
      const next = stretch && nextMove(broker, project, stretch.branch, this.#cursor);
      if (!next) return true;
      const [move, cursor] = next;
      const tree = await treeOf(gitDir, move.commit);
      if (this.#tree) await this.#follow(move, this.#tree, tree);
      [this.#tree, this.#cursor] = [tree, cursor];
      if (move.commit === stretch.until) {
        this.#ahead.shift();
        this.#cursor = START;
      }
    } while (hasTime());
    return false;
  }

  /** The merged tree with the trusted tests in place of its own. `tip` is what it was merged onto. */
  async putBack(tip: CommitId, merged: TreeId): Promise<PutBack> {
    const { gitDir } = this.#repository;
    const own = await changedTests(gitDir, this.testPaths, await treeOf(gitDir, tip), merged);
    const ownPaths = new Set(own.map(({ path }) => path));
    const edits = [
      ...own.flatMap(({ path, before, after }): TestEdit | TestEdit[] => {
        const edit = this.#unread.get(path) ?? { path, trusted: before };
        return isSame(edit.trusted, after) ? [] : { ...edit, change: !before ? 'adds' : after ? 'edits' : 'deletes' };
      }),
      ...[...this.#unread.values()].filter(({ path }) => !ownPaths.has(path)),
    ];
    const tree = await replaceFiles(gitDir, merged, new Map(edits.map(({ path, trusted }) => [path, trusted])));
    return { tree, edits, isWhole: own.every(({ name }) => isUtf8(name)) };
  }

  /** A person vouches for the files of the round that they read, and not for what a merge has added to them. */
  async #trust(read: CandidateId, files: ChangedFile[], tree: TreeId): Promise<void> {
    const { broker, gitDir } = this.#repository;
    const edits = files.flatMap(({ path }) => this.#unread.get(path) ?? []);
    if (edits.length > 0) {
      const seen = await treeOf(gitDir, candidateById(broker, read).commit);
      const unseen = await changedTests(gitDir, this.testPaths, seen, tree);
      for (const edit of edits) {
        const merged = unseen.find(({ path }) => path === edit.path);
        if (merged) this.#unread.set(edit.path, { ...edit, trusted: merged.before ?? edit.trusted });
        else this.#unread.delete(edit.path);
      }
    }
    // Whoever approves a flagged change accepts the edits that its flag names, or all if it could not name them all.
    const flag = flagsOf(broker, read).find(({ kind }) => kind === 'tests-weakened');
    if (flag?.paths.length === CUTS.listedPaths) this.#unread.clear();
    for (const path of flag?.paths ?? []) this.#unread.delete(path);
  }

  async #follow({ landed }: Move, from: TreeId, to: TreeId): Promise<void> {
    const files = await changedTests(this.#repository.gitDir, this.testPaths, from, to);
    if (landed?.read) return this.#trust(landed.read, files, to);
    if (!landed) {
      for (const { path } of files) this.#unread.delete(path);
      return;
    }
    const renames = renamesIn(files, this.testPaths);
    for (const { path, before, after } of files) {
      const [earlier, renamed] = [this.#unread.get(path), renames.get(path)];
      if (renamed || isSame(earlier?.trusted ?? before, after)) this.#unread.delete(path);
      else if (before && !earlier) this.#unread.set(path, { path, trusted: before, since: landed.task });
      if (renamed && earlier) this.#unread.set(renamed, { ...earlier, path: renamed });
    }
  }
}
