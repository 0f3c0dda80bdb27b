import { LIMITS } from '../../protocol/limits.js';
import type { Obstacle } from './obstacle.js';

/** File systems count bytes, of which Latin-1 makes one character each. */
function isOverlong(path: Buffer): boolean {
  if (path.length > LIMITS.committedPathBytes) return true;
  const names = path.toString('latin1').split('/');
  return names.some((name) => name.length > LIMITS.fileNameBytes);
}

/** Only added paths count, so that a change can delete one that the branch already has. */
export function overlongPaths(added: Buffer[]): Obstacle | undefined {
  const paths = added.filter(isOverlong).map(String);
  if (paths.length === 0) return undefined;
  return {
    code: 'limit-exceeded',
    does: `would add a name of more than ${LIMITS.fileNameBytes} bytes or a path of more than ${LIMITS.committedPathBytes}, which cannot be checked out:`,
    paths,
    next: 'Use shorter names or fewer folders, and submit again.',
  };
}
