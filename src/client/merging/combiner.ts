import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyRules, conflictsIn, rulesOf } from '../../git/merging/apply-rules.js';
import { type Entry, indexInfo, withScratchFolder } from '../../git/merging/scratch-index.js';
import { gitText, runGit } from '../../git/start-git.js';
import type { Call } from '../../protocol/client.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import type { CombinedFile, MergingView } from '../../protocol/merges.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Desk } from '../task-branches.js';
import { listPaths, type WorkTree } from '../work-tree.js';
import { regenerateHere } from './regenerate-here.js';

/**
 * Git's own union reads the checkout's `.gitattributes`, and brings deleted lines back. A driver of the same name takes
 * its place, and leaves each conflict to the project's rules.
 */
export const NO_UNION = {
  'merge.union.driver': 'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B',
};

/** Applies a branch's merge rules to the conflicts of a merge or a replay in a checkout, as the service would. */
export class Combiner {
  readonly into: string;
  readonly tip: CommitId;
  readonly merging: MergingView;
  /** Whether a command may run where the gate has no sandbox. An MCP server may have rights that its agent lacks. */
  mayRunUnconfined = false;
  combined: CombinedFile[] = [];
  /** What to do about files that should have been regenerated, and were left with their conflicts. */
  private advice = '';
  private readonly tree: WorkTree;

  private constructor(tree: WorkTree, merging: MergingView, into: string, tip: CommitId) {
    [this.tree, this.merging, this.into, this.tip] = [tree, merging, into, tip];
  }

  static async of(
    call: Call,
    { tree, remote }: Pick<Desk, 'tree' | 'remote'>,
    into: string,
    tip: CommitId,
  ): Promise<Combiner> {
    const { merging } = await call('show_branch', { project: remote.project.name, branch: into });
    return new Combiner(tree, merging, into, tip);
  }

  /** A hint, after what the rules have to say. */
  hint(next: string): string {
    const made = this.combined.filter((file) => file.with === 'regenerate').map(({ path }) => path);
    const lost = `“${oneLine(listPaths(made))}” started again from ${this.into}, so repeat any change that you made only there.`;
    return [made.length > 0 && lost, this.advice, next].filter(Boolean).join(' ');
  }

  /** Returns the paths that still conflict. Git has the tip as "theirs" in a sync's merge, and else as "ours". */
  async settle(tipIs: 'ours' | 'theirs'): Promise<string[]> {
    const { tree, into, tip } = this;
    const { merges, confinement } = this.merging;
    const conflicts = conflictsIn(await tree.fields(['ls-files', '-z', '--unmerged']), tipIs === 'ours' ? 2 : 3);
    const { gitDir } = tree.checkout;
    const ruled = await rulesOf(
      gitDir,
      { merges, tip },
      conflicts.map(({ path }) => path),
    );
    const { files, combined, regenerate: rules } = await applyRules(gitDir, merges, ruled, conflicts);
    const others = (await tree.conflictedPaths()).filter((path) => !files.has(path));
    const joined = combined.filter((file) => file.with === 'union');
    await this.take(files, joined);
    if (rules.length === 0 || !confinement) return tree.conflictedPaths();

    const due = combined.filter((file) => file.with === 'regenerate');
    const commands = oneLine(rules.map(({ run }) => run).join(' && '));
    this.advice = `Make “${oneLine(listPaths(due.map(({ path }) => path)))}” again last, with “${commands}”.`;
    // The command would read the conflict markers in the other files.
    if (others.length > 0) return tree.conflictedPaths();
    if (confinement.sandbox === 'none' && !this.mayRunUnconfined) return tree.conflictedPaths();
    const before = await this.treeWith(files);
    const asked = { tree: before, into, tip, rules, confinement };
    const after = await regenerateHere(tree.checkout, asked).catch((error: Error) => {
      this.advice += ` That did not work here: “${oneLine(error.message)}”`;
    });
    if (!after) return tree.conflictedPaths();
    await this.take(files, due);
    await tree.changeFiles('read-tree', (git) => git.raw(['read-tree', '-m', '-u', before, after]));
    this.advice = '';
    return [];
  }

  /** Puts the chosen files in the index and the work tree. */
  private async take(files: Map<string, Entry>, chosen: CombinedFile[]): Promise<void> {
    if (chosen.length === 0) return;
    const input = indexInfo(new Map(chosen.map(({ path }) => [path, files.get(path)])));
    await runGit(this.tree.checkout.gitDir, ['update-index', '-z', '--index-info'], { input });
    await this.tree.git(['checkout-index', '--force', '--index', '--', ...chosen.map(({ path }) => path)]);
    this.combined = [...new Map([...this.combined, ...chosen].map((file) => [file.path, file])).values()];
  }

  /** The tree that the index would give with these files. The index keeps its conflicts, in case a command fails. */
  private treeWith(files: Map<string, Entry>): Promise<TreeId> {
    const { gitDir } = this.tree.checkout;
    return withScratchFolder(async (folder) => {
      const env = { GIT_INDEX_FILE: join(folder, 'index') };
      await copyFile(join(gitDir, 'index'), env.GIT_INDEX_FILE);
      await runGit(gitDir, ['update-index', '-z', '--index-info'], { env, input: indexInfo(files) });
      return (await gitText(gitDir, ['write-tree'], { env })) as TreeId;
    });
  }
}
