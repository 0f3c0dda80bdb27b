import { projectBusy } from '../../broker/settings/outages.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { Reloader } from '../projects/reload.js';
import { BareRepository } from './bare-repository.js';
import { RepositoryLock } from './repository-lock.js';

/** A repository as the service holds it: who waits for its lock, and whether it can be served. */
export class ServedRepository extends BareRepository {
  readonly reloader: Reloader;
  readonly lockLine: RepositoryLock;
  /** What keeps the project from being served. It is set until the repository has been recovered. */
  obstacle: Refusal | undefined;
  /** Set from when git misses a deadline until it answers again. */
  stall: Refusal | undefined;

  constructor(surroundings: Pick<ServedRepository, 'broker' | 'writers' | 'log' | 'reloader'>, project: string) {
    super(surroundings, project);
    this.reloader = surroundings.reloader;
    this.lockLine = new RepositoryLock(project, this.gitDir, this.log);
    this.obstacle = projectBusy(project, 'Its recovery has not ended.');
  }

  /** First lets everyone now in line for the lock have it. */
  override async close(): Promise<void> {
    await this.lockLine.idle;
    await super.close();
  }
}
