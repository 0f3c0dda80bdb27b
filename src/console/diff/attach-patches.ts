import type { ChangedFile } from '../../protocol/operations/reading.js';

export type PatchedFile = ChangedFile & { patch: string };

/** By order, since the names in a patch's headers can be ambiguous. A file that changed its type has two sections. */
export function attachPatches(files: ChangedFile[], patch: string): PatchedFile[] {
  // Not the m flag: to it a carriage return inside a line of the file would start a new line.
  const sections = patch.split(/(?<=\n)(?=diff --git )/);
  let next = 0;
  return files.map((file) => {
    const first = next;
    next += file.status === 'retyped' ? 2 : 1;
    return { ...file, patch: sections.slice(first, next).join('') };
  });
}
