export interface FollowedLine {
  /** Null if no line is left in the file. */
  line: number | null;
  /** Its text, if it was edited or deleted. */
  was: string | null;
}

const HEADING = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** A run of removed lines, and the added lines that follow it. `old` and `new` number the first of each. */
interface Edit {
  old: number;
  new: number;
  removed: string[];
  added: number;
  /** Whether a kept line follows. */
  followed: boolean;
}

function editsIn(hunks: string): Edit[] {
  const edits: Edit[] = [];
  let edit: Edit | undefined;
  let [before, after] = [0, 0];
  for (const row of hunks.split('\n')) {
    const heading = HEADING.exec(row);
    if (heading) {
      // An empty side is numbered by the line before it.
      before = Number(heading[1]) + Number(heading[2] === '0');
      after = Number(heading[3]) + Number(heading[4] === '0');
      edit = undefined;
    } else if (row.startsWith(' ')) {
      if (edit) edit.followed = true;
      [before, after, edit] = [before + 1, after + 1, undefined];
    } else if (/^[-+]/.test(row)) {
      if (!edit) {
        edit = { old: before, new: after, removed: [], added: 0, followed: false };
        edits.push(edit);
      }
      if (row.startsWith('-')) before = edit.old + edit.removed.push(row.slice(1));
      else after = edit.new + ++edit.added;
    }
  }
  return edits;
}

/** Where a line of the old version is in the new. One that was edited or deleted goes to what stands in its place. */
export function followLine(hunks: string, line: number): FollowedLine {
  const edit = editsIn(hunks).findLast(({ old }) => old <= line);
  if (!edit) return { line, was: null };
  const offset = line - edit.old;
  const was = edit.removed[offset];
  if (was === undefined) return { line: edit.new + edit.added + offset - edit.removed.length, was: null };
  if (edit.added > 0) return { line: edit.new + Math.min(offset, edit.added - 1), was };
  return { line: edit.followed ? edit.new : edit.new - 1 || null, was };
}
