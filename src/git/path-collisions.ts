import { isUtf8 } from 'node:buffer';
import { foldName } from '../protocol/fold-name.js';
import type { TreeId } from '../protocol/ids.js';
import { type Listing, readTrees } from './read-trees.js';

/** One folder, in the merge and on each side that has it. */
export interface Versions {
  merged: TreeId;
  ours: TreeId | undefined;
  theirs: TreeId | undefined;
}

interface Folder extends Versions {
  /** Empty, or ending in a slash. Like every name here it is in Latin-1, which keeps every byte. */
  prefix: string;
}

interface Entry {
  name: string;
  path: string;
  /** The side that lacks it. */
  lacking: 'ours' | 'theirs' | undefined;
  folder: Folder | undefined;
}

function folded(name: string): string {
  const bytes = Buffer.from(name, 'latin1');
  // No name holds a slash, so one that is not UTF-8 matches only itself.
  return isUtf8(bytes) ? foldName(bytes.toString()) : `/${name}`;
}

function* entriesOf(prefix: string, merged: Listing, ours?: Listing, theirs?: Listing): Generator<Entry> {
  for (const [name, tree] of merged) {
    const path = prefix + name;
    const lacking = !ours?.has(name) ? 'ours' : !theirs?.has(name) ? 'theirs' : undefined;
    const folder = tree && { prefix: `${path}/`, merged: tree, ours: ours?.get(name), theirs: theirs?.get(name) };
    if (lacking || folder) yield { name, path, lacking, folder };
  }
}

/** The entries of the folders, grouped by what a file system takes their names for. */
async function namesakesIn(gitDir: string, folders: Folder[]): Promise<Entry[][]> {
  const groups = new Map<string, Entry[]>();
  for (const { prefix, merged, ours, theirs } of folders) {
    const [listing = new Map(), ...sides] = await readTrees(gitDir, [merged, ours, theirs]);
    for (const entry of entriesOf(prefix, listing, ...sides)) {
      const key = folded(entry.name);
      const group = groups.get(key) ?? [];
      group.push(entry);
      groups.set(key, group);
    }
  }
  return [...groups.values()];
}

/** `folders` are one folder to such a file system. They are several where a side already had several spellings. */
async function* collisionsIn(gitDir: string, folders: Folder[]): AsyncGenerator<string> {
  const isAsOn = (side: 'ours' | 'theirs'): boolean => folders.every((folder) => folder.merged === folder[side]);
  if (isAsOn('ours') || isAsOn('theirs')) return;
  for (const group of await namesakesIn(gitDir, folders)) {
    const oneSided = group.filter(({ lacking }) => lacking);
    const meet = new Set(oneSided.map(({ lacking }) => lacking)).size > 1;
    if (meet && oneSided.some(({ name, folder }) => !folder || name !== oneSided[0]?.name)) {
      yield* oneSided.map(({ path }) => Buffer.from(path, 'latin1').toString());
    } else {
      const inner = group.flatMap(({ folder }) => folder ?? []);
      if (inner.length > 0) yield* collisionsIn(gitDir, inner);
    }
  }
}

/**
 * The files and folders of a merge that differ only in case or Unicode form from one that the other side brought. Only
 * folders that both sides changed are read.
 */
export async function newCollisions(gitDir: string, top: Versions): Promise<string[]> {
  const paths: string[] = [];
  for await (const path of collisionsIn(gitDir, [{ ...top, prefix: '' }])) paths.push(path);
  return paths;
}

async function* addedIn(gitDir: string, folders: Folder[]): AsyncGenerator<string[]> {
  if (folders.every(({ merged, ours }) => merged === ours)) return;
  // With no other side, every entry is listed, and `ours` lacks those that are new.
  for (const group of await namesakesIn(gitDir, folders)) {
    const [added, inner] = [
      group.filter(({ lacking }) => lacking === 'ours'),
      group.flatMap(({ folder }) => folder ?? []),
    ];
    const oldFolders = new Set(
      group.flatMap(({ name, lacking, folder }) => (folder && lacking !== 'ours' ? name : [])),
    );
    const clashes = ({ name, folder }: Entry): boolean =>
      !(folder && oldFolders.has(name)) && group.some((other) => other.name !== name || !other.folder);
    if (group.length > 1 && added.some(clashes)) yield group.map(({ path }) => Buffer.from(path, 'latin1').toString());
    else if (inner.length > 0) yield* addedIn(gitDir, inner);
  }
}

/** The groups of files and folders that differ only in case or Unicode form, where one of them is new since `before`. */
export async function addedCollisions(gitDir: string, before: TreeId, after: TreeId): Promise<string[][]> {
  const groups: string[][] = [];
  for await (const group of addedIn(gitDir, [{ prefix: '', merged: after, ours: before, theirs: undefined }]))
    groups.push(group);
  return groups;
}
