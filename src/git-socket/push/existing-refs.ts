import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listRefs } from '../../git/refs.js';
import { branchName } from '../../protocol/fields.js';
import { type NameFacts, nameOf } from './push-rules.js';

/** Git lists no symbolic ref whose target is missing, yet a push to one makes that target. Such a ref is always a file. */
async function isDangling(gitDir: string, ref: string): Promise<boolean> {
  if (!branchName.safeParse(nameOf(ref)?.name).success) return false;
  return (await readFile(join(gitDir, ref), 'utf8').catch(() => '')).startsWith('ref:');
}

/** Every branch and tag, as the rules need to know them before the `wanted` refs are written. */
export async function existingRefs(gitDir: string, wanted: string[]): Promise<NameFacts['existing']> {
  const listed = await listRefs(gitDir, 'refs/heads', 'refs/tags');
  const existing = new Map<string, boolean>(listed.map(({ name, symbolic }) => [name, symbolic]));
  for (const ref of wanted) {
    if (!existing.has(ref) && (await isDangling(gitDir, ref))) existing.set(ref, true);
  }
  return existing;
}
