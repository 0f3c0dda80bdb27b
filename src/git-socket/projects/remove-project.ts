import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { requireAdministrator } from '../../broker/authority/classify.js';
import { editBusiness, readBusiness } from '../../broker/settings/business-file.js';
import type { Instance } from '../../broker/settings/business.js';
import { storedProtection } from '../../broker/settings/projects.js';
import { listedProject } from '../../broker/settings/protection.js';
import { endOpenWork, keptName, retireRecord } from '../../broker/settings/retire-project.js';
import { removeFolder } from '../../gate/scratch.js';
import { credentialFileOf, removeCredential } from '../../git/forge/credential-file.js';
import { writeForgeSecrets } from '../../git/forge/forge-secrets.js';
import { endSharedGit } from '../../git/kept-git.js';
import type { Home } from '../../protocol/home.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { syncPathNow } from '../../protocol/sync-to-disk.js';
import type { GitSocket } from '../git-socket.js';
import { gitDirOf } from '../repository/bare-repository.js';
import { catchUp } from '../repository/prepare-turn.js';
import type { Repository } from '../repository/repository.js';

const WHAT = 'Removing a project';

const underWay = new WeakSet<Repository>();

/** Takes the project out of the business file, and keeps its entry in the folder, as `project add --settings` reads it. */
function unlist(home: Home, project: string, folder: string): void {
  const { file, instances } = readBusiness(home);
  if (!listedProject(file, project)) return;
  const user = file.launch?.instances.find((name) => instances.get(name)?.settings.project === project);
  if (user) {
    throw new Refusal('invalid-request', `${user} is launched in ${project}.`, {
      next: `First change or delete instances.${user}.project in business.json.`,
    });
  }
  editBusiness(home, ({ projects = {}, instances: written }) => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const settings = `${JSON.stringify(projects[project], null, 2)}\n`;
    writeFileSync(join(folder, 'settings.json'), settings, { mode: 0o600, flush: true });
    delete projects[project];
    // The next project of this name is another one.
    for (const { limits } of Object.values(written))
      if (limits?.projects) limits.projects = limits.projects.filter((name) => name !== project);
  });
}

/** What can be fetched or built again is deleted, and so are the forge's secrets. */
async function dropCopies({ broker: { home }, project }: Repository): Promise<void> {
  removeCredential(credentialFileOf(home, project));
  writeForgeSecrets(home, project, {});
  await Promise.all([join(home.caches, project), join(home.root, 'lfs', project)].map(removeFolder));
}

function setAside(gitDir: string, folder: string): void {
  if (!existsSync(gitDir)) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // After a removal that was cut short, someone may have put a copy back.
  const taken = existsSync(join(folder, 'repository.git'));
  renameSync(gitDir, join(folder, taken ? `repository-${Date.now()}.git` : 'repository.git'));
  for (const path of [folder, dirname(folder), dirname(gitDir)]) syncPathNow(path);
}

/** A landing that was cut short is recorded if the repository can still tell how it ended. */
const settleIfSound: typeof catchUp = (repository, lock) =>
  catchUp(repository, lock).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.code !== 'project-unavailable') throw error;
  });

/**
 * The project leaves the business file first, then its repository moves, and only then does the record free the name.
 * So a kill at any point leaves a project that is not listed and whose name is taken, which a second call removes.
 * `endMirror` must leave nothing of the mirror running.
 */
export async function removeProject(
  socket: GitSocket,
  caller: () => Instance,
  { project, reason }: Input<'remove_project'>,
  endMirror: () => Promise<void>,
): Promise<Output<'remove_project'>> {
  const { broker } = socket;
  const { home } = broker;
  requireAdministrator(caller(), WHAT);
  const isListed = (): boolean => !!listedProject(broker.business.file, project);
  // The name of the folder is compared, since some file systems ignore letter case.
  const hasFolder = readdirSync(home.repos).includes(basename(gitDirOf(home, project)));
  if (!isListed() && !storedProtection(broker, project) && !hasFolder)
    notFound('project', project, 'List them with: landgate project list');
  const repository = socket.repositoryOf(project);
  if (underWay.has(repository)) throw new Refusal('project-busy', `${project} is already being removed.`, { project });

  const removal = { person: caller().name, reason };
  const keptAs = keptName(broker, project);
  const folder = join(home.root, 'removed', keptAs);
  const gone = new Refusal('not-found', `The project ${project} was removed.`, {
    next: 'List the others with: landgate project list',
  });
  underWay.add(repository);
  try {
    const closed = await repository.withLock((lock) => {
      requireAdministrator(caller(), WHAT);
      unlist(home, project, folder);
      socket.reloader.reload(removal.person);
      return endOpenWork(lock, removal);
    }, settleIfSound);

    await socket.retire(project, async () => {
      await endMirror();
      // A call that still holds this repository must never act on a new project of the same name.
      repository.obstacle = gone;
      await repository.withLock(
        async (lock) => {
          if (!isListed()) await dropCopies(repository);
          if (isListed()) {
            throw new Refusal(
              'invalid-request',
              `${project} was put back in business.json while it was being removed.`,
              {
                next: 'Its open work has ended. Keep it, or remove it again.',
              },
            );
          }
          setAside(repository.gitDir, folder);
          broker.atomically(() => {
            // A decision can be raised for a name that no project has.
            closed.push(...endOpenWork(lock, removal));
            retireRecord(lock, removal);
          });
          await endSharedGit(repository.gitDir);
        },
        async () => {},
      );
    });
    return { project, keptAs, folder, closed };
  } finally {
    underWay.delete(repository);
  }
}
