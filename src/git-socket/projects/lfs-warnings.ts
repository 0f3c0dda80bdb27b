import { usesLfs } from '../../git/forge/lfs-pointers.js';
import type { Input } from '../../protocol/operations/operations.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { BranchTips } from './protection.js';

export async function lfsWarnings(
  gitDir: string,
  tips: BranchTips,
  protect: string[],
  { name, lfsUrl, gate }: Input<'add_project'>,
): Promise<string[]> {
  if (lfsUrl) return [];
  const protectedTips = [...tips].flatMap(([branch, tip]) => (isProtected({ protect }, branch) ? tip : []));
  if (!(await usesLfs(gitDir, protectedTips))) return [];
  const effect =
    gate.lfs === 'pointers'
      ? 'Workspaces and gates get pointer files.'
      : 'Workspaces get pointer files, and no gate runs on them.';
  return [
    `${name} uses Git LFS, and has no lfsUrl. ${effect} Name the forge's store: landgate project forge ${name} --lfs-url URL`,
  ];
}
