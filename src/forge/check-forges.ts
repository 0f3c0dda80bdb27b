import { protectedBranches } from '../broker/landing/protected-branches.js';
import { projectNamed } from '../broker/settings/projects.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { oneLine } from '../protocol/plain-text.js';
import { keepRefusal } from '../protocol/refusal.js';
import { within } from '../protocol/within.js';
import type { HealthCheck } from './api/forge-api.js';
import { openForge } from './api/open-forge.js';

const ANSWER_SECONDS = 20;

async function checkForge(repository: Repository, signal: AbortSignal): Promise<HealthCheck[]> {
  const { broker, project: name } = repository;
  const project = projectNamed(broker, name);
  const forge = openForge(repository, signal);
  if (!forge) {
    const detail = `The token and the branch rule are checked only with: landgate project forge ${name} --forge github`;
    return /\bgithub\.com[:/]/.test(project.mirror?.url ?? '') ? [{ name: 'access', state: 'warning', detail }] : [];
  }
  const branches = protectedBranches(broker, project).flatMap(({ branch, tip }) => (tip ? branch : []));
  return forge.examine(branches).catch((error: unknown) => {
    const detail = signal.aborted ? `It did not answer in ${ANSWER_SECONDS} s.` : keepRefusal(error).message;
    return [{ name: 'access', state: 'failed', detail }];
  });
}

/** What each project's forge says of the credential, the repository and the branch rules. */
export async function checkForges(socket: GitSocket, stop: AbortSignal): Promise<HealthCheck[]> {
  const checking = socket.repositories().map(async (repository) => {
    const checks = await within(ANSWER_SECONDS * 1000, stop, (signal) => checkForge(repository, signal));
    return checks.map(({ name, state, detail }) => ({
      name: `${repository.project}: forge ${name}`,
      state,
      detail: oneLine(detail),
    }));
  });
  return (await Promise.all(checking)).flat();
}
