import { join } from 'node:path';
import { withScratchFolder } from '../../src/git/merging/scratch-index.js';
import { treeOf } from '../../src/git/refs.js';
import { writeCommit } from '../../src/git/write-commit.js';
import { gitFields, gitLines, gitText, runGit } from '../../src/git/start-git.js';
import type { CommitId } from '../../src/protocol/ids.js';

export interface Original {
  id: CommitId;
  parents: CommitId[];
  subject: string;
}

/** What plain git makes of a change, with no Landgate involved. */
export interface PlainMerge {
  tree: string;
  conflicts: string[];
  bases: number;
}

/** A private copy of the source's history, and the counterpart that the replay has made of each commit. */
export class History {
  readonly gitDir: string;
  readonly #counterparts = new Map<CommitId, CommitId>();

  private constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  static async copy(source: string, gitDir: string): Promise<History> {
    await runGit(gitDir, ['init', '--bare', '--initial-branch=main']);
    await runGit(gitDir, ['fetch', '--no-tags', '--update-shallow', source, 'HEAD:refs/original']);
    if ((await gitText(gitDir, ['rev-parse', '--is-shallow-repository'])) === 'true') {
      throw new Error(`${source} is a shallow clone. Run there: git fetch --unshallow`);
    }
    return new History(gitDir);
  }

  async #list(...args: string[]): Promise<Original[]> {
    const lines = await gitLines(this.gitDir, ['log', '--reverse', '--topo-order', '--format=%H %P%x00%s', ...args]);
    return lines.map((line) => {
      const [ids = '', subject = ''] = line.split('\0');
      const [id, ...parents] = ids.trim().split(' ') as [CommitId, ...CommitId[]];
      return { id, parents, subject };
    });
  }

  /** The last first-parent changes, oldest first. `main` is left at the commit before them. */
  async rewind(count: number): Promise<Original[]> {
    const [start, ...changes] = await this.#list('--first-parent', `--max-count=${count + 1}`, 'refs/original');
    if (!start || changes.length < count) {
      throw new Error(`The repository has only ${changes.length} first-parent changes after its first commit.`);
    }
    await runGit(this.gitDir, ['update-ref', 'refs/heads/main', start.id]);
    return changes;
  }

  /** A commit from before the replay stands for itself. */
  counterpart(id: CommitId): CommitId {
    return this.#counterparts.get(id) ?? id;
  }

  setCounterpart(id: CommitId, counterpart: CommitId): void {
    this.#counterparts.set(id, counterpart);
  }

  /** The same tree, on the counterparts of its parents or on the parents given. */
  async rebuild(original: Original, parents = original.parents.map((id) => this.counterpart(id))): Promise<CommitId> {
    if (parents.join() === original.parents.join()) return original.id;
    return writeCommit(this.gitDir, {
      tree: await treeOf(this.gitDir, original.id),
      parents,
      message: original.subject,
    });
  }

  /** What the author of a change would have submitted: the branch that it merged, or else the commit itself. */
  async rebuildBranch(change: Original): Promise<CommitId> {
    const [mainline, ...merged] = change.parents;
    for (const commit of merged.length > 0 ? await this.#list(...merged, `^${mainline}`) : []) {
      this.setCounterpart(commit.id, await this.rebuild(commit));
    }
    return merged.length === 1 && merged[0] ? this.counterpart(merged[0]) : this.rebuild(change);
  }

  async plainMerge({ id, parents }: Original): Promise<PlainMerge> {
    if (parents.length !== 2) return { tree: id, conflicts: [], bases: 1 };
    const bases = await runGit(this.gitDir, ['merge-base', '--all', ...parents], { answers: [1] });
    const flags = ['--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];
    const [tree = '', ...conflicts] = await gitFields(this.gitDir, ['merge-tree', ...flags, ...parents], {
      answers: [1],
    });
    return { tree, conflicts, bases: bases.stdout.toString().split('\n').length - 1 };
  }

  /** The commit that `git rebase main` makes of this one. None if it stops at a conflict. */
  plainRebase(commit: CommitId): Promise<string | undefined> {
    return withScratchFolder(async (folder) => {
      await runGit(this.gitDir, ['worktree', 'add', '--detach', folder, commit]);
      const config = { 'user.name': 'Replay', 'user.email': 'replay@localhost' };
      const [gitDir, inFolder] = [join(folder, '.git'), { cwd: folder, env: { GIT_WORK_TREE: folder }, config }];
      const { status } = await runGit(gitDir, ['rebase', 'refs/heads/main'], { ...inFolder, answers: [1] });
      return status === 0 ? gitText(gitDir, ['rev-parse', 'HEAD'], inFolder) : undefined;
    });
  }

  differingPaths(one: string, other: string): Promise<string[]> {
    return gitFields(this.gitDir, ['diff-tree', '-r', '-z', '--name-only', one, other]);
  }
}
