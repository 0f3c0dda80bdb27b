import { Refusal } from '../../protocol/refusal.js';

export function seqOf(cursor: string | null | undefined): number | undefined {
  if (cursor === null || cursor === undefined) return undefined;
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor);
  throw new Refusal('invalid-request', 'cursor: expected the cursor that the previous page gave.');
}

/** Takes rows that were selected with a limit one higher, which shows whether another page follows. */
export function pageOf<Row extends { seq: number }>(
  found: Row[],
  limit: number,
): { rows: Row[]; cursor: string | null } {
  const rows = found.slice(0, limit);
  return { rows, cursor: found.length > limit ? String(rows.at(-1)?.seq) : null };
}
