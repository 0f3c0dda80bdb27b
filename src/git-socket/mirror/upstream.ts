import { projectNamed } from '../../broker/projects.js';
import { credentialFileOf } from '../../git/forge/credential-file.js';
import type { Forge } from '../../git/forge/reach-forge.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository.js';

/** The repository that the project is mirrored to. */
export function upstreamOf({ broker, project }: Repository): Forge {
  const { mirror } = projectNamed(broker, project);
  if (mirror) return { url: mirror.url, credentialFile: credentialFileOf(broker.home, project) };
  throw new Refusal('not-found', `${project} has no mirror.`, {
    next: `A person runs: landgate project forge ${project} --mirror URL`,
  });
}
