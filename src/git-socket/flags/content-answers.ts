import type { Answer } from '../../broker/flags/flag-record.js';
import { namePaths } from '../../broker/flags/name-paths.js';
import type { ContentKind, Finding } from '../../git/content/new-content.js';
import { FLAG_LIMITS } from '../../protocol/flags.js';
import { shortCommit } from '../../protocol/ids.js';

const SIZE = `${FLAG_LIMITS.fileBytes / 2 ** 20} MiB`;
const MESSAGE = "a commit's message";

const MESSAGES: Record<ContentKind, (where: string) => string> = {
  secret: (where) => `It adds a key or token in ${where}. Removing it in a later commit leaves it in the history.`,
  'conflict-markers': (where) => `It adds conflict markers in ${where}.`,
  'large-file': (where) => `It adds a file of more than ${SIZE}: ${where}.`,
  'path-collision': (where) =>
    `These differ only in case or Unicode form, so macOS and Windows confuse them: ${where}.`,
};

function placesOf(findings: Finding[]): string {
  return namePaths([...new Set(findings.flatMap(({ paths }) => (paths.length > 0 ? paths : MESSAGE)))]);
}

function evidenceOf({ paths, line, what, commit }: Finding): string {
  const place = (paths.join(' and ') || MESSAGE) + (line ? `:${line}` : '');
  return `${place}: ${what}, ${commit ? `in commit ${shortCommit(commit)}` : 'once regenerated'}`;
}

/** `brokeOff` says why the search did not reach its end, if it did not. */
export function contentAnswer(kind: ContentKind, findings: Finding[], brokeOff?: string): Answer {
  const found = findings.filter((finding) => finding.kind === kind);
  if (found.length > 0) {
    const paths = [...new Set(found.flatMap((finding) => finding.paths))];
    return { state: 'raised', paths, message: MESSAGES[kind](placesOf(found)), evidence: found.map(evidenceOf) };
  }
  if (brokeOff) return { state: 'unanswered', message: brokeOff };
  const unread = findings.filter((finding) => finding.kind === 'unread');
  if (unread.length === 0 || kind === 'large-file' || kind === 'path-collision') return { state: 'clear' };
  return { state: 'unanswered', message: `Nothing over ${SIZE} is searched: ${placesOf(unread)}.` };
}
