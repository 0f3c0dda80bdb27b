import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { editBusiness, readBusiness } from '../../broker/settings/business-file.js';
import { storedProtection } from '../../broker/settings/projects.js';
import { appendEvent } from '../../broker/store/trail.js';
import { endSharedGit } from '../../git/kept-git.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { syncPath, syncTree } from '../../protocol/sync-to-disk.js';
import type { GitSocket } from '../git-socket.js';
import { gitDirOf } from '../repository/bare-repository.js';
import { installHooks } from '../repository/hooks.js';
import { createRepository } from '../repository/repository-setup.js';
import { keepCredential, lendCredential } from './import-credential.js';
import { importSource, USUAL_DEFAULTS, withoutCredentials } from './import-source.js';
import { lfsWarnings } from './lfs-warnings.js';
import { type BranchTips, branchTips, FIRST_BRANCH } from './protection.js';
import { checkTips, requireSandbox } from './settings-checks.js';

type NewProject = Input<'add_project'>;

function requireFreeName({ broker }: GitSocket, name: string): void {
  const gitDir = gitDirOf(broker.home, name);
  if (readBusiness(broker.home).projects.has(name)) throw new Refusal('already-exists', `There is a project ${name}.`);
  if (existsSync(gitDir) || storedProtection(broker, name)) {
    throw new Refusal('already-exists', `An earlier project ${name} has left ${gitDir} or its record.`, {
      next: `List it in business.json again, or free its name: landgate project remove ${name}`,
    });
  }
}

/** A source with no `origin/HEAD` offers whatever branch happens to be checked out. */
function doubtDefault(tips: BranchTips, name: string, chosen: string): string[] {
  const usual = USUAL_DEFAULTS.find((branch) => tips.has(branch));
  if (!usual || USUAL_DEFAULTS.includes(chosen)) return [];
  return [
    `${chosen} is the source's default, so ${usual} is not protected. To change that: landgate project set ${name} --protect ${usual}`,
  ];
}

/** Imports into a scratch folder, so that a refusal leaves nothing behind. Returns warnings. */
export async function addProject(socket: GitSocket, person: string, input: NewProject): Promise<string[]> {
  const { broker } = socket;
  const { home } = broker;
  const { name, from, credential, ...settings } = input;
  requireFreeName(socket, name);
  const warnings = await requireSandbox(input);

  await mkdir(home.scratch, { recursive: true });
  const scratch = await mkdtemp(join(home.scratch, 'import-'));
  const [imported, gitDir] = [join(scratch, 'repository.git'), gitDirOf(home, name)];
  try {
    const lent = credential && lendCredential(scratch, credential, input);
    if (!from) await createRepository(imported, FIRST_BRANCH);
    const sourceDefault = from ? await importSource(from, imported, lent) : FIRST_BRANCH;
    const protect = settings.protect ?? [sourceDefault];
    const tips = await branchTips(imported);
    warnings.push(...(await checkTips(imported, tips, name, protect)));
    if (!settings.protect) warnings.push(...doubtDefault(tips, name, sourceDefault));
    warnings.push(...(await lfsWarnings(imported, tips, protect, input)));
    installHooks(imported);
    // Git syncs the objects of a new repository, but not its HEAD or config.
    await syncTree(imported);

    requireFreeName(socket, name);
    await rename(imported, gitDir);
    try {
      await syncPath(home.repos);
      keepCredential(home, input);
      editBusiness(home, (written) => {
        const reviews = settings.reviews ?? broker.business.file.newProjects?.reviews;
        written.projects = { ...written.projects, [name]: { ...settings, protect, reviews } };
      });
    } catch (error) {
      await rename(gitDir, imported);
      throw error;
    }
  } finally {
    await endSharedGit(imported);
    await rm(scratch, { recursive: true, force: true });
  }
  appendEvent(broker, 'project.added', person, name, { from: from && withoutCredentials(from) });
  await socket.refresh(person);
  return warnings;
}
