import { branchOf } from '../../broker/landing/branches.js';
import type { Lock } from '../../broker/landing/lock.js';
import { adoptBranch } from '../../broker/landing/recorded-tips.js';
import type { BusinessFile } from '../../broker/settings/business.js';
import { type Protection, storedProtection } from '../../broker/settings/projects.js';
import { hasProtectionOf, listedProject, storeProtection } from '../../broker/settings/protection.js';
import { gitlinkInTree } from '../../git/gitlinks.js';
import { peekHead } from '../../git/ref-names.js';
import { listRefs } from '../../git/refs.js';
import type { CommitId } from '../../protocol/ids.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { installHooks } from '../repository/hooks.js';
import { pointHead } from '../repository/repository-setup.js';
import type { ServedRepository } from '../repository/served-repository.js';

export const FIRST_BRANCH = 'main';

export async function headBranch(gitDir: string): Promise<string> {
  return (await peekHead(gitDir)) ?? FIRST_BRANCH;
}

export type BranchTips = Map<string, CommitId>;

export async function branchTips(gitDir: string): Promise<BranchTips> {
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
async function planProtection(
  repository: ServedRepository,
  lock: Lock,
  listed: string[] | undefined,
): Promise<(actor: string) => void> {
  const { broker, project, gitDir } = repository;
  const before = storedProtection(broker, project);
  const protect = listed ?? [before?.defaultBranch ?? (await headBranch(gitDir))];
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
        { next: `Take ${branch} off the list until its submodule is removed. The rest of the file is in force.` },
      );
  }
  const protection: Protection = {
    protect,
    defaultBranch: defaultBranchOf(protect, [...tips.keys()]) ?? (await headBranch(gitDir)),
  };
  if ((await peekHead(gitDir)) !== protection.defaultBranch) await pointHead(gitDir, protection.defaultBranch);
  installHooks(gitDir);
  return (actor) => {
    storeProtection(lock, protection);
    for (const branch of adopted) adoptBranch(lock, actor, branchOf(broker, project, branch), tips.get(branch) ?? null);
  };
}

/** The file whose list for a repository was refused. It is not tried again until the next edit. */
const refused = new WeakMap<ServedRepository, BusinessFile>();

export function protectionIsDue(repository: ServedRepository): boolean {
  const { broker, project } = repository;
  const { file } = broker.business;
  const listed = listedProject(file, project);
  return !!listed && refused.get(repository) !== file && !hasProtectionOf(listed, storedProtection(broker, project));
}

/** Puts the file's `protect` list in force. One that is refused leaves the last good list. */
export async function updateProtection(repository: ServedRepository, lock: Lock): Promise<void> {
  const { broker, project, reloader } = repository;
  while (protectionIsDue(repository)) {
    const { file } = broker.business;
    try {
      const protect = await planProtection(repository, lock, listedProject(file, project)?.protect);
      reloader.complete(protect);
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'invalid-business') throw error;
      refused.set(repository, file);
      if (file === broker.business.file) reloader.refuse(error);
    }
  }
}
