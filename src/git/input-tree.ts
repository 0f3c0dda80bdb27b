import { createHash } from 'node:crypto';
import { reachIn } from '../protocol/glob-reach.js';
import { touches } from '../protocol/globs.js';
import type { TreeId } from '../protocol/ids.js';
import { readEntries } from './tree-objects.js';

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

export async function inputTree(gitDir: string, tree: TreeId, inputs: string[]): Promise<InputTree> {
  const cut = async (source: TreeId, prefix: string, last?: InputTree): Promise<InputTree> => {
    if (last?.source === source) return last;
    const [entries = []] = await readEntries(gitDir, [source]);
    const folders = new Map<string, InputTree>();
    const kept: string[] = [];
    let hasInput = false;
    for (const { mode, name, id, isFolder } of entries) {
      const path = prefix + Buffer.from(name, 'latin1').toString();
      const reach = isFolder ? reachIn(inputs, path) : touches([path], inputs) ? 'all' : 'none';
      const part = reach === 'some' ? await cut(id as TreeId, `${path}/`, last?.folders.get(name)) : undefined;
      if (part) folders.set(name, part);
      const isInput = reach === 'all' || !!part?.content.length;
      hasInput ||= isInput;
      if (isInput || (name === '.gitattributes' && !isFolder))
        kept.push(`${mode} ${name}\0${Buffer.from(part?.id ?? id, 'hex').toString('latin1')}`);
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
