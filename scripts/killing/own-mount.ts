import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** The file behind a loop device, by the kernel's account. Any other device has none. */
function backingFile(device: bigint): string | undefined {
  const major = (device >> 8n) & 0xfffn;
  const minor = (device & 0xffn) | ((device >> 12n) & 0xfff00n);
  try {
    return readFileSync(`/sys/dev/block/${major}:${minor}/loop/backing_file`, 'utf8').trimEnd();
  } catch {
    return undefined;
  }
}

/**
 * Opens the folder, and throws unless the open descriptor is the root of a mount of `image`. What is then done with the
 * descriptor reaches that file system and no other, whatever becomes of the path.
 */
export function openOwnMount(folder: string, image: string): number {
  const descriptor = openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    const { dev } = fstatSync(descriptor, { bigint: true });
    if (dev === statSync(dirname(folder), { bigint: true }).dev) throw new Error(`${folder} is not a mount point.`);
    if (backingFile(dev) !== realpathSync(image)) throw new Error(`${folder} is not a mount of ${image}.`);
    return descriptor;
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}
