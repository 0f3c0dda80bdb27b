import { Refusal } from '../../src/protocol/refusal.js';
import type { History, Original } from './history.js';

export interface Outcome {
  kind: 'equal' | 'conflict' | 'empty' | 'edited' | 'ambiguous' | 'unexplained';
  cause: string;
}

/**
 * Compares the result of a change's first round, a landed commit or a refusal, with the original. A difference is
 * explained only if plain git, on the original commits, bears the cause out.
 */
export async function explain(history: History, change: Original, result: string | Refusal): Promise<Outcome> {
  const same = async (one: string, other: string): Promise<boolean> =>
    (await history.differingPaths(one, other)).length === 0;
  if (!(result instanceof Refusal) && (await same(result, change.id))) return { kind: 'equal', cause: '' };

  const plain = await history.plainMerge(change);
  const clean = plain.conflicts.length === 0;
  if (!(result instanceof Refusal)) {
    const paths = (await history.differingPaths(result, change.id)).join(', ');
    return clean && (await same(result, plain.tree))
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
