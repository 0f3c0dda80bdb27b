import { useMemo } from 'preact/hooks';
import { PersonalStores } from '../store.js';
import { useViewer } from '../viewer.js';
import type { PatchedFile } from './attach-patches.js';

/** Oldest first. A mark names the file's digest, so it holds in any round that changes the file in the same way. */
const stores = new PersonalStores<string[]>('read', []);
const MOST_MARKS = 10_000;

export interface ReadMarks {
  has: (file: PatchedFile) => boolean;
  set: (file: PatchedFile, read: boolean) => void;
}

export function useReadMarks(task: string): ReadMarks {
  const store = stores.of(useViewer().instance);
  const marks = store.use();
  return useMemo(() => {
    const known = new Set(marks);
    const markOf = ({ digest }: PatchedFile): string => `${task} ${digest}`;
    return {
      has: (file) => known.has(markOf(file)),
      set(file, read) {
        const others = store.value.filter((mark) => mark !== markOf(file));
        store.set(read ? [...others.slice(1 - MOST_MARKS), markOf(file)] : others);
      },
    };
  }, [marks, task]);
}
