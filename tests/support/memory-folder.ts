import { readFileSync, statfsSync } from 'node:fs';

const FOLDER = '/dev/shm';
const LEAST_BYTES = 4 * 2 ** 30;

/** A folder in memory, where a sync costs nothing, if there is one. A container's is often small, or runs no hooks. */
export function memoryFolder(): string | undefined {
  if (process.platform !== 'linux') return undefined;
  const mounts = readFileSync('/proc/mounts', 'utf8').split('\n');
  const options = mounts.findLast((line) => line.includes(` ${FOLDER} tmpfs rw,`));
  if (!options || options.includes('noexec')) return undefined;
  const { bavail, bsize } = statfsSync(FOLDER);
  return bavail * bsize >= LEAST_BYTES ? FOLDER : undefined;
}
