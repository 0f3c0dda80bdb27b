import type { CommitId } from '../../src/protocol/ids.js';
import { Refusal } from '../../src/protocol/refusal.js';
import type { History, Original } from './history.js';

export interface Outcome {
  kind: 'equal' | 'combined' | 'unrebasable' | 'conflict' | 'empty' | 'edited' | 'ambiguous' | 'unexplained';
  cause: string;
}

export interface Landed {
  tip: string;
  /** The files that a rule made. */
  combined: string[];
}

/** The rules may settle only what plain git leaves in conflict, and every other file must be as plain git merges it. */
async function explainCombined(history: History, change: Original, { tip, combined }: Landed): Promise<Outcome> {
  const plain = await history.plainMerge(change);
  const touched = new Set([...plain.conflicts, ...(await history.differingPaths(tip, plain.tree))]);
  const files = combined.join(', ');
  if (touched.size !== combined.length || !combined.every((path) => plain.conflicts.includes(path)))
    return { kind: 'unexplained', cause: `it combined ${files}, and should have combined ${[...touched].join(', ')}` };
  const differing = (await history.differingPaths(tip, change.id)).join(', ');
  const original = differing ? `the original differs in ${differing}` : "the result is the original's";
  return { kind: 'combined', cause: `plain git conflicts in ${files}; ${original}` };
}

/** For a change that merges cleanly, and that Landgate would not rebase. */
export async function explainRebase(
  history: History,
  change: Original,
  submitted: CommitId,
  { code, fields }: Refusal,
): Promise<Outcome | undefined> {
  if (code !== 'merge-conflict') return undefined;
  const rebased = await history.plainRebase(submitted);
  if (!rebased)
    return { kind: 'unrebasable', cause: `it stops in ${String(fields.paths)}, and plain git rebase stops too` };
  const paths = (await history.differingPaths(rebased, (await history.plainMerge(change)).tree)).join(', ');
  return paths ? { kind: 'unrebasable', cause: `plain git's rebase and merge differ too, in ${paths}` } : undefined;
}

/**
 * Compares the result of a change's first round, a landed commit or a refusal, with the original. A difference is
 * explained only if plain git, on the original commits, bears the cause out.
 */
export async function explain(history: History, change: Original, result: Landed | Refusal): Promise<Outcome> {
  if (!(result instanceof Refusal) && result.combined.length > 0) return explainCombined(history, change, result);
  const same = async (one: string, other: string): Promise<boolean> =>
    (await history.differingPaths(one, other)).length === 0;
  if (!(result instanceof Refusal) && (await same(result.tip, change.id))) return { kind: 'equal', cause: '' };

  const plain = await history.plainMerge(change);
  const clean = plain.conflicts.length === 0;
  if (!(result instanceof Refusal)) {
    const paths = (await history.differingPaths(result.tip, change.id)).join(', ');
    return clean && (await same(result.tip, plain.tree))
      ? { kind: 'edited', cause: `the original differs from plain git's merge too, in ${paths}` }
      : { kind: 'unexplained', cause: `the landed tree differs in ${paths}` };
  }
  if (result.code === 'merge-conflict' && !clean) {
    return { kind: 'conflict', cause: `plain git conflicts too, in ${plain.conflicts.join(', ')}` };
  }
  if (result.code === 'nothing-to-land' && clean && (await same(plain.tree, `${change.id}^`))) {
    return { kind: 'empty', cause: 'with plain git it changes no file either' };
  }
  if (result.code === 'ambiguous-base' && plain.bases !== 1) {
    return { kind: 'ambiguous', cause: `the original's parents have ${plain.bases} merge bases` };
  }
  return { kind: 'unexplained', cause: `${result.code}: ${result.message}` };
}
