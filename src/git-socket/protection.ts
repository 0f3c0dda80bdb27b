import { existsSync } from 'node:fs';
import { adoptBranch, branchOf } from '../broker/branches.js';
import type { Held } from '../broker/held.js';
import { type Protection, storedProtection, storeProtection } from '../broker/projects.js';
import { gitlinkInTree } from '../git/gitlinks.js';
import { listRefs } from '../git/refs.js';
import { gitText } from '../git/start-git.js';
import type { CommitId } from '../protocol/ids.js';
import { isProtected } from '../protocol/protected-branch.js';
import { Refusal } from '../protocol/refusal.js';
import { installHooks } from './hooks.js';
import type { Repository } from './repository.js';
import { createRepository, pointHead } from './repository-setup.js';

export const FIRST_BRANCH = 'main';

export async function headBranch(gitDir: string): Promise<string> {
  return (
    (await gitText(gitDir, ['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] })).replace('refs/heads/', '') ||
    FIRST_BRANCH
  );
}

export async function branchTips(gitDir: string): Promise<Map<string, CommitId>> {
  return new Map(
    (await listRefs(gitDir, 'refs/heads')).map(({ name, object }) => [name.slice('refs/heads/'.length), object]),
  );
}

/** The first branch that the list names outright; else the first that one of its patterns finds. */
function defaultBranchOf(protect: string[], branches: string[]): string | undefined {
  return (
    protect.find((pattern) => !pattern.includes('*')) ?? branches.find((branch) => isProtected({ protect }, branch))
  );
}

/**
 * Works out what a new `protect` list means for the repository, and returns the step that records it. A branch that
 * becomes protected is taken as it is, unless its tip holds a submodule.
 */
export async function planProtection(
  repository: Repository,
  held: Held,
  listed: string[] | undefined,
): Promise<(actor: string) => void> {
  const { broker, project, gitDir } = repository;
  const before = storedProtection(broker, project);
  if (!existsSync(gitDir)) {
    if (before)
      throw new Refusal('invalid-business', `business.json: projects.${project}: ${gitDir} is missing.`, {
        next: 'Put the repository back, or take the project out of the file.',
        unreadable: true,
      });
    await createRepository(gitDir, FIRST_BRANCH);
  }
  const protect = listed ?? [before?.defaultBranch ?? (await headBranch(gitDir))];
  if (JSON.stringify(protect) === JSON.stringify(before?.protect)) return () => {};

  const tips = await branchTips(gitDir);
  const isNew = (branch: string): boolean =>
    isProtected({ protect }, branch) && !(before && isProtected(before, branch));
  const recorded = broker.column<string>('SELECT branch FROM branches WHERE project = ?', project);
  const adopted = [...new Set([...tips.keys(), ...recorded])].filter(isNew);
  for (const branch of adopted) {
    const tip = tips.get(branch);
    const gitlink = tip && (await gitlinkInTree(gitDir, tip));
    if (gitlink)
      throw new Refusal(
        'invalid-business',
        `business.json: projects.${project}.protect: ${branch} has a submodule at ${gitlink.path}.`,
      );
  }
  const protection: Protection = {
    protect,
    defaultBranch: defaultBranchOf(protect, [...tips.keys()]) ?? (await headBranch(gitDir)),
  };
  await pointHead(gitDir, protection.defaultBranch);
  installHooks(gitDir);
  return (actor) => {
    storeProtection(held, protection);
    for (const branch of adopted) adoptBranch(held, actor, branchOf(broker, project, branch), tips.get(branch) ?? null);
  };
}
