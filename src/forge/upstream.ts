import { projectNamed } from '../broker/settings/projects.js';
import { credentialFileOf } from '../git/forge/credential-file.js';
import type { Forge } from '../git/forge/reach-forge.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { Refusal } from '../protocol/refusal.js';
import { renewAppToken } from './api/app-token.js';

export function noMirror(project: string): never {
  throw new Refusal('not-found', `${project} has no mirror.`, {
    next: `A person runs: landgate project forge ${project} --mirror URL`,
  });
}

/** The repository that the project is mirrored to, with a credential that has not expired. */
export async function upstreamOf(repository: Repository, signal: AbortSignal): Promise<Forge> {
  const { broker, project } = repository;
  await renewAppToken(repository, signal);
  const { url } = projectNamed(broker, project).mirror ?? noMirror(project);
  return { url, credentialFile: credentialFileOf(broker.home, project) };
}
