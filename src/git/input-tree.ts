import { createHash } from 'node:crypto';
import { reachIn } from '../protocol/glob-reach.js';
import { touches } from '../protocol/globs.js';
import type { TreeId } from '../protocol/ids.js';
import { readEntries, type StoredEntry } from './tree-objects.js';

/** A tree cut down to a job's inputs and the `.gitattributes` above them. */
export interface InputTree {
  /** The id that git would give it, which names the paths, modes and ids of all its files. */
  id: TreeId;
  /** The tree that it was cut from. Where that has the same id, git has the object already. */
  source: TreeId;
  /** The tree object, which is empty if there is no input. */
  content: Buffer;
  /** The folders that were looked into. One that is taken whole is not. */
  folders: Map<string, InputTree>;
}

/** The last answer for each list of inputs, so that the next reads only the folders that differ. */
const lastCut = new Map<string, InputTree>();

interface Entry extends StoredEntry {
  /** The name as globs see it. */
  text: string;
  stored: string;
}

/** The folders that were read of the last tree, which is usually cut for one job after another. */
let lastRead: { tree?: TreeId; folders: Map<TreeId, Entry[]> } = { folders: new Map() };

const storedAs = ({ mode, name }: StoredEntry, id: string): string =>
  `${mode} ${name}\0${Buffer.from(id, 'hex').toString('latin1')}`;

async function readFolder(gitDir: string, folder: TreeId): Promise<Entry[]> {
  const [entries = []] = await readEntries(gitDir, [folder]);
  return entries.map((entry) => ({
    ...entry,
    text: Buffer.from(entry.name, 'latin1').toString(),
    stored: storedAs(entry, entry.id),
  }));
}

export async function inputTree(gitDir: string, tree: TreeId, inputs: string[]): Promise<InputTree> {
  if (lastRead.tree !== tree) lastRead = { tree, folders: new Map() };
  const read = lastRead.folders;
  const cut = async (source: TreeId, prefix: string, last?: InputTree): Promise<InputTree> => {
    if (last?.source === source) return last;
    const entries = read.get(source) ?? (await readFolder(gitDir, source));
    read.set(source, entries);
    const folders = new Map<string, InputTree>();
    const kept: string[] = [];
    let hasInput = false;
    for (const entry of entries) {
      const { name, id, isFolder } = entry;
      const path = prefix + entry.text;
      const before = isFolder ? last?.folders.get(name) : undefined;
      const reach = before ? 'some' : isFolder ? reachIn(inputs, path) : touches([path], inputs) ? 'all' : 'none';
      const part = reach === 'some' ? await cut(id as TreeId, `${path}/`, before) : undefined;
      if (part) folders.set(name, part);
      const isInput = reach === 'all' || !!part?.content.length;
      hasInput ||= isInput;
      if (isInput || (name === '.gitattributes' && !isFolder))
        kept.push(part && part.id !== id ? storedAs(entry, part.id) : entry.stored);
    }
    const content = Buffer.from(hasInput ? kept.join('') : '', 'latin1');
    const id = createHash('sha1').update(`tree ${content.length}\0`).update(content).digest('hex') as TreeId;
    return { id, source, content, folders };
  };
  const key = JSON.stringify([gitDir, inputs]);
  const answer = await cut(tree, '', lastCut.get(key));
  lastCut.set(key, answer);
  return answer;
}
