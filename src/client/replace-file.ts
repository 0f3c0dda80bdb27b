import { renameSync, writeFileSync } from 'node:fs';

/** A reader finds the old text or the new, never a part. */
export function replaceFile(file: string, text: string, mode?: number): void {
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, text, { mode });
  renameSync(draft, file);
}
