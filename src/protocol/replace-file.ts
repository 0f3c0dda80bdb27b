import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncPathNow } from './sync-to-disk.js';

/** The first half of replacing a file, for a caller that has something to do before the second. */
export function writeDraft(draft: string, text: string, mode?: number): void {
  // Whatever has that name is not written through: it may be a link, or have another mode.
  rmSync(draft, { force: true });
  writeFileSync(draft, text, { mode, flag: 'wx', flush: true });
}

export function putInPlace(draft: string, file: string): void {
  renameSync(draft, file);
  syncPathNow(dirname(file));
}

/** A reader finds the old text or the new, never a part, also after a power cut. */
export function replaceFile(file: string, text: string, mode?: number): void {
  const draft = `${file}.landgate-${process.pid}`;
  writeDraft(draft, text, mode);
  putInPlace(draft, file);
}
