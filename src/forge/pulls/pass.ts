import type { Repository } from '../../git-socket/repository/repository.js';
import type { ForgeApi } from '../api/forge-api.js';

/** One pass over a project's pull requests. */
export interface Pass {
  repository: Repository;
  forge: ForgeApi;
  signal: AbortSignal;
  /** The console's address, unless only this machine can reach it. */
  consoleUrl: string | undefined;
  /** A person asked for this pass, so a commit that was refused is tried again. */
  insists: boolean;
  /**
   * For something that the forge does a little later. It is true, and another pass comes soon, until `matter` has been
   * waited for that long.
   */
  mayWaitFor(matter: string, seconds: number): boolean;
}
