import { projectNamed } from '../../broker/settings/projects.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { forgePlaceOf } from '../../protocol/forge-place.js';
import type { ForgeApi } from './forge-api.js';
import { ForgeConnection } from './forge-connection.js';
import { Gitea } from './gitea.js';
import { GitHub } from './github.js';

/** The project's forge, if it has one. `signal` ends whatever is being asked of it. */
export function openForge(repository: Repository, signal: AbortSignal): ForgeApi | undefined {
  const place = forgePlaceOf(projectNamed(repository.broker, repository.project));
  return place && new (place.kind === 'github' ? GitHub : Gitea)(new ForgeConnection(repository, place, signal));
}
