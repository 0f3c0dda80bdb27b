import type { Candidate } from '../../broker/tasks/candidates.js';
import { changedInTrees } from '../../git/changed-paths.js';
import { type CommitMessage, hasUsableName, readMessages } from '../../git/commit-messages.js';
import type { Change } from '../../git/merge.js';
import { type Rules, rulesOf } from '../../git/merging/apply-rules.js';
import { mergeWithRules } from '../../git/merging/merge-with-rules.js';
import { takeFiles } from '../../git/merging/scratch-index.js';
import { treeOf } from '../../git/refs.js';
import { EMPTY_TREE } from '../../git/start-git.js';
import { type Identity, writeCommit } from '../../git/write-commit.js';
import { type CommitId, candidateRef, shortCommit, type TreeId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { printable } from '../../protocol/plain-text.js';
import { disown } from './footers.js';
import type { Obstacle } from './obstacle.js';
import { ownCommits } from './own-commits.js';

/** One commit of a rebase, still to be written. */
export interface Replayed {
  tree: TreeId;
  message: string;
  author: Identity | undefined;
}

/** What the merge of the whole change has given, and a rebase must end in. */
export interface Goal {
  onto: CommitId;
  name: string;
  rules: Rules;
  tree: TreeId;
}

type Rebased = Pick<Candidate, 'base' | 'commit'> & Partial<Pick<Candidate, 'id'>>;

const SYNC = 'Run landgate sync, which rebases the branch, mend any conflicts and submit again.';

/** One more than a rebase may have, at most. */
async function firstOf(commits: AsyncIterable<CommitMessage>): Promise<CommitMessage[]> {
  const first: CommitMessage[] = [];
  for await (const commit of commits) if (first.push(commit) > LIMITS.rebasedCommits) break;
  return first;
}

function keptFrom({ id }: Rebased, { message, author, cut }: CommitMessage, tree: TreeId): Replayed {
  const note = cut && id ? `\n\nThis message is cut short. The whole commit is in ${candidateRef(id)}.` : '';
  return {
    tree,
    message: disown(printable(message).trim()) + note,
    author: hasUsableName(author) ? author : undefined,
  };
}

/** The first commit of a history that was merged in has no parent, and adds all of its files. */
async function changeOf(gitDir: string, { commit, parent }: CommitMessage): Promise<Change> {
  if (parent) return { base: parent, commit };
  const base = await writeCommit(gitDir, { tree: EMPTY_TREE, parents: [], message: 'nothing' });
  const tree = await treeOf(gitDir, commit);
  return { base, commit: await writeCommit(gitDir, { tree, parents: [base], message: 'everything' }) };
}

async function withoutRule(gitDir: string, { rules }: Goal, paths: string[]): Promise<string[]> {
  const ruled = await rulesOf(gitDir, rules, paths);
  return paths.filter((path) => !ruled.has(path));
}

/**
 * A file that has a merge rule never stops a replay. Where a union cannot join it, the commit gets it as the whole merge
 * has it. So does a file to regenerate: no command is run on a single commit, which nobody has reviewed by itself.
 */
async function replayOne(gitDir: string, change: Change, onto: TreeId, goal: Goal): Promise<TreeId | string[]> {
  if ((await treeOf(gitDir, change.base)) === onto) return treeOf(gitDir, change.commit);
  const holder = await writeCommit(gitDir, { tree: onto, parents: [], message: 'replay' });
  const { tree, clean, conflicts, combined } = await mergeWithRules(gitDir, change, holder, goal.rules);
  const left = await withoutRule(gitDir, goal, conflicts);
  if (left.length > 0 || (!clean && conflicts.length === 0)) return left;
  const regenerated = combined.filter((file) => file.with === 'regenerate').map(({ path }) => path);
  return takeFiles(gitDir, tree, goal.tree, [...conflicts, ...regenerated]);
}

/** Replays the change's own commits, oldest first. As in `git rebase`, merges are left out, and so is what becomes empty. */
export async function rebaseCommits(gitDir: string, change: Rebased, goal: Goal): Promise<Replayed[] | Obstacle> {
  const originals = await readMessages(gitDir, await ownCommits(gitDir, change, goal.onto), firstOf);
  if (originals.length > LIMITS.rebasedCommits) {
    const does = `has more than ${LIMITS.rebasedCommits} commits, which is the most that one landing rebases`;
    return { code: 'limit-exceeded', does, paths: [], next: 'Squash some of them, or split the task.' };
  }
  const replayed: Replayed[] = [];
  let tree = await treeOf(gitDir, goal.onto);
  for (const original of originals) {
    const step = await changeOf(gitDir, original);
    const next = await replayOne(gitDir, step, tree, goal);
    if (Array.isArray(next)) {
      const does = `cannot be rebased: its commit ${shortCommit(original.commit)} conflicts with ${goal.name} in`;
      return { code: 'merge-conflict', does, paths: next, next: SYNC };
    }
    if (next !== tree || (await treeOf(gitDir, step.base)) === (await treeOf(gitDir, step.commit)))
      replayed.push(keptFrom(change, original, next));
    tree = next;
  }
  // A commit that only touched a regenerated file may have become empty, and then the last one carries the new file.
  const last = replayed.pop() ?? (originals[0] && keptFrom(change, originals[0], tree));
  const differing = tree === goal.tree ? [] : (await changedInTrees(gitDir, tree, goal.tree)).paths;
  const paths = last ? await withoutRule(gitDir, goal, differing) : differing;
  if (paths.length === 0) return last ? [...replayed, { ...last, tree: goal.tree }] : [];
  return {
    code: 'merge-conflict',
    does: 'cannot be rebased: one by one, and without any merge commits, its commits give another result than the whole change, in',
    paths,
    next: SYNC,
  };
}
