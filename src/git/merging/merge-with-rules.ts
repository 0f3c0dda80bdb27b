import { randomUUID } from 'node:crypto';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import { type Change, type Merged, mergeChange } from '../merge.js';
import { gitFields } from '../start-git.js';
import { writeCommit } from '../write-commit.js';
import { type Applied, applyRules, conflictsIn, type Rules, rulesOf } from './apply-rules.js';
import { replaceFiles } from './scratch-index.js';

/** `conflicts` are those that no rule has settled. */
export type Combined = Merged & Omit<Applied, 'files'>;

const ABOUT_CONTENT = ['CONFLICT (contents)', 'CONFLICT (binary)'];

/** The paths of each conflict that is about names or kinds of file. A message is a count, its paths, a type and a text. */
function otherConflicts(messages: string[]): string[][] {
  const found: string[][] = [];
  for (let at = 0; at < messages.length; at += Number(messages[at]) + 3) {
    const end = at + 1 + Number(messages[at]);
    const type = messages[end] ?? '';
    if (type.startsWith('CONFLICT') && !ABOUT_CONTENT.includes(type)) found.push(messages.slice(at + 1, end));
  }
  return found;
}

/** As `mergeChange`, but the rules then settle what conflicts they can. */
export async function mergeWithRules(gitDir: string, change: Change, onto: CommitId, rules: Rules): Promise<Combined> {
  const merged = await mergeChange(gitDir, change, onto);
  const plain = { ...merged, combined: [], regenerate: [] };
  const ruled = await rulesOf(gitDir, rules, merged.conflicts);
  if (ruled.size === 0) return plain;

  // Few merges conflict where a rule applies, so only these are made again, to learn how.
  const ours = await writeCommit(gitDir, { tree: merged.before, parents: [change.base], message: randomUUID() });
  const args = ['merge-tree', '--write-tree', '-z', '--messages', ours, change.commit];
  const [tree, ...fields] = await gitFields(gitDir, args, { answers: [1] });
  const gap = fields.indexOf('');
  const others = otherConflicts(fields.slice(gap + 1));
  const entangled = new Set(others.flat());
  const conflicts = conflictsIn(fields.slice(0, gap), 2).filter(({ path }) => !entangled.has(path));
  const { files, ...applied } = await applyRules(gitDir, rules.merges, ruled, conflicts);
  if (files.size === 0) return plain;

  const left = merged.conflicts.filter((path) => !files.has(path));
  return {
    ...applied,
    before: merged.before,
    tree: await replaceFiles(gitDir, tree as TreeId, files),
    clean: left.length === 0 && others.length === 0,
    conflicts: left,
  };
}
