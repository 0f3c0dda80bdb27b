import { realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isSymbolic, listRefs } from '../../git/refs.js';
import { branchName } from '../../protocol/fields.js';
import type { RefName } from '../../protocol/ids.js';
import { type NameFacts, nameOf } from './push-rules.js';

/** Git lists no symbolic ref whose target is missing, yet a push to one makes that target. Such a ref is always a file. */
async function isDangling(gitDir: string, ref: string): Promise<boolean> {
  if (!branchName.safeParse(nameOf(ref)?.name).success) return false;
  return (await readFile(join(gitDir, ref), 'utf8').catch(() => '')).startsWith('ref:');
}

/** Whether the ref has a file of its own, under exactly that name also where letter case does not count. */
function isPlainFile(gitDir: string, ref: string): boolean {
  try {
    const file = realpathSync.native(join(gitDir, ref));
    return file.endsWith(`/${ref}`) && statSync(file).isFile() && !isSymbolic(gitDir, ref as RefName);
  } catch {
    return false;
  }
}

/** The branches and tags that the rules must know before the `wanted` refs are written. Only a new name needs them all. */
export async function existingRefs(gitDir: string, wanted: string[]): Promise<NameFacts['existing']> {
  if (wanted.every((ref) => nameOf(ref) && isPlainFile(gitDir, ref))) return new Map(wanted.map((ref) => [ref, false]));
  const listed = await listRefs(gitDir, 'refs/heads', 'refs/tags');
  const existing = new Map<string, boolean>(listed.map(({ name, symbolic }) => [name, symbolic]));
  for (const ref of wanted) {
    if (!existing.has(ref) && (await isDangling(gitDir, ref))) existing.set(ref, true);
  }
  return existing;
}
