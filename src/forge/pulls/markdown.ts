import { oneLine, printable } from '../../protocol/plain-text.js';

/** A run of backticks that is longer than any in the text. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** Forges look for no markup, mention or reference in code. So users' text goes into a comment only by these two. */
export function codeSpan(text: string): string {
  const line = oneLine(text);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

export function codeBlock(text: string): string {
  const lines = printable(text).trimEnd();
  const fence = fenceFor(lines, 3);
  return `${fence}text\n${lines}\n${fence}`;
}
