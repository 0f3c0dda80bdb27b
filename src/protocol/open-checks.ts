import type { OpenCheckView } from './flags.js';

/** One sentence for all the checks that are open for the same reason. */
export function openCheckSentences(checks: OpenCheckView[]): string[] {
  return [...new Set(checks.map(({ message }) => message))].map((message) => {
    const alike = checks.filter((check) => check.message === message);
    const lead = alike[0]?.state === 'pending' ? 'Not checked yet' : 'No answer';
    return `${lead} for ${alike.map(({ kind }) => kind).join(', ')}: ${message}`;
  });
}
