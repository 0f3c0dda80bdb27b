import type { LineComment } from './views.js';

/** What a comment is on, such as `src/login.ts:12`. */
export function placeName(place: Pick<LineComment, 'path' | 'side'> & { line?: number | null }): string {
  const { path, line, side } = place;
  return `${path}${line ? `:${line}` : ''}${side === 'old' ? ' (in the base)' : ''}`;
}
