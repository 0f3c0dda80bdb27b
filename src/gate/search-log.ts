import { logLines, shortLine } from './log-lines.js';

export interface LogSearch {
  /** Plain text, in any case. A pattern could make the service work without end on one line. */
  search: string;
  /** How many lines to show on each side of a match. */
  context: number;
  /** The number of the first line that may be shown. */
  from: number;
  pageBytes: number;
}

/** The matching lines as grep prints them, and the line at which the next page starts, if there is one. */
export async function searchLog(path: string, request: LogSearch): Promise<{ text: string; next?: number }> {
  const { context, from, pageBytes } = request;
  const wanted = request.search.toLowerCase();
  const before: string[] = [];
  let [text, bytes, number, lastShown, lastMatch] = ['', 0, 0, 0, -Infinity];

  /** Returns whether the page had room. */
  const show = (at: number, mark: ':' | '-', line: string): boolean => {
    if (at < from) return true;
    const row = `${context > 0 && lastShown > 0 && at > lastShown + 1 ? '--\n' : ''}${at}${mark} ${line}\n`;
    bytes += Buffer.byteLength(row);
    if (bytes > pageBytes && text) return false;
    text += row;
    lastShown = at;
    return true;
  };

  for await (const lines of logLines(path)) {
    for (const line of lines) {
      number++;
      const index = line.toLowerCase().indexOf(wanted);
      if (index === -1 && number > lastMatch + context) {
        if (before.push(line) > context) before.shift();
        continue;
      }
      if (index !== -1) lastMatch = number;
      for (const [place, earlier] of before.entries()) {
        const at = number - before.length + place;
        if (!show(at, '-', shortLine(earlier))) return { text, next: at };
      }
      before.length = 0;
      if (!show(number, index === -1 ? '-' : ':', shortLine(line, index))) return { text, next: number };
    }
  }
  return { text };
}
