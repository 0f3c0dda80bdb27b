import type { CodeOwners } from '../../protocol/code-owners.js';
import type { CommitId } from '../../protocol/ids.js';
import type { AppliedRule } from './review-rules.js';

/** What a protected tip says of who owns its files. */
export interface TipOwners {
  tip: CommitId | null;
  /** Its file's path and id, if it has one. */
  path?: string;
  id?: string;
  /** Text says why the file cannot be used. */
  file?: CodeOwners | string;
}

const UNREAD: TipOwners = { tip: null, path: 'CODEOWNERS', file: 'has not been read yet' };

/** One rule for each list of owners that a changed file has. A file that cannot be used is a rule that nobody meets. */
export function ownerRules({ path, file }: TipOwners = UNREAD, paths: string[]): AppliedRule[] {
  const rule = { count: 1, only: true };
  if (typeof file === 'string') return [{ ...rule, from: [], source: `${path}, which ${file}` }];
  const lines = paths.flatMap((changed) => file?.lineFor(changed) ?? []).filter(({ owners }) => owners.length > 0);
  const distinct = new Map(lines.map((line) => [line.owners.toSorted().join(' '), line]));
  return [...distinct.values()].map(({ owners, number }) => ({ ...rule, from: owners, source: `${path}:${number}` }));
}
