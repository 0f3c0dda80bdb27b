import { printable } from '../../protocol/plain-text.js';

// oxlint-disable-next-line no-control-regex
const COLOUR_OR_CURSOR = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A log without its colour codes, and with only the last state of each progress bar. */
export function logText(raw: string): string {
  const lines = raw.replace(COLOUR_OR_CURSOR, '').split('\n');
  return printable(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
}
