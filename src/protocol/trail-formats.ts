import type { TrailEvent } from './operations/trail.js';
import { escapeUnit, printableJson } from './plain-text.js';

const COLUMNS = ['seq', 'at', 'kind', 'actor', 'subject', 'body', 'hash'] as const;

const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const FORMULA = /^\s*[=+\-@]/;
/** Where the comma is the decimal mark, a spreadsheet starts a new cell at a semicolon, even between these quotes. */
const SEMICOLON_BEFORE_FORMULA = /;(?=[\s"]*[=+\-@])/g;

function csvCell(text: string): string {
  const safe = text.replace(UNPRINTABLE, escapeUnit).replace(SEMICOLON_BEFORE_FORMULA, escapeUnit);
  return `"${FORMULA.test(safe) ? "'" : ''}${safe.replaceAll('"', '""')}"`;
}

function csvLine(event: TrailEvent): string {
  const cells = { ...event, subject: event.subject ?? '', body: JSON.stringify(event.body) };
  return COLUMNS.map((column) => csvCell(String(cells[column]))).join(',');
}

/** The forms in which the trail is exported. In each, an event is one line with no control character. */
export const TRAIL_FORMATS = {
  jsonl: { name: 'JSON Lines', heading: [], line: (event: TrailEvent): string => printableJson(event) },
  csv: { name: 'CSV', heading: [COLUMNS.join(',')], line: csvLine },
};

export type TrailFormat = keyof typeof TRAIL_FORMATS;
