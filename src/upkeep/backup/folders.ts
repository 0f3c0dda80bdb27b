import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../protocol/refusal.js';

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

export function requireOutside(backup: string, home: string): void {
  if (!`${realPath(backup)}/`.startsWith(`${realPath(home)}/`)) return;
  throw new Refusal('invalid-request', `${backup} lies in the home folder.`, { next: 'Keep backups outside it.' });
}

/** A disk of its own comes with `lost+found`, which belongs to nobody. */
export function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).filter((name) => name !== 'lost+found') : [];
}

/** The refusal for a path that the system would not let be read or written. */
export function fileRefusal(error: unknown): Refusal | undefined {
  const { syscall, message } = error as NodeJS.ErrnoException;
  if (!syscall && !/SQLITE_FULL/.test(Object(error).code) && !/No space left/.test(message)) return undefined;
  return new Refusal('invalid-request', `The copy failed: ${message}.`, {
    next: "Check the path and the free space, and run it as the service's user.",
  });
}
