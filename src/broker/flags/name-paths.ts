import { oneLine } from '../../protocol/plain-text.js';

const NAMED_PATHS = 3;
const PATH_LENGTH = 200;

/** The first few paths or names, for a sentence. */
export function namePaths(paths: string[]): string {
  const named = paths.slice(0, NAMED_PATHS).map((path) => oneLine(path.slice(0, PATH_LENGTH)));
  return named.join(', ') + (paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '');
}
