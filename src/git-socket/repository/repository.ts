import type { Lock } from '../../broker/landing/lock.js';
import { endSharedGit } from '../../git/kept-git.js';
import { endReadyGits } from '../../git/ready-git.js';
import { ContentChecks } from '../flags/content-checks.js';
import { diagnose } from './damage.js';
import { prepareTurn } from './prepare-turn.js';
import { ServedRepository } from './served-repository.js';

/** A served repository whose lock can be taken. */
export class Repository extends ServedRepository {
  readonly contentChecks = new ContentChecks(this);

  override async close(): Promise<void> {
    await this.contentChecks.close();
    await super.close();
    endReadyGits(this.gitDir);
    await endSharedGit(this.gitDir);
  }

  /** Runs the work alone, in order of arrival, and only once `prepare` has settled any open intent. */
  async withLock<Result>(work: (lock: Lock) => Result | Promise<Result>, prepare = prepareTurn): Promise<Result> {
    const { broker, project } = this;
    try {
      return await this.lockLine.run(async () => {
        const lock = { broker, project, settings: broker.business.file } as Lock;
        await prepare(this, lock);
        return work(lock);
      });
    } catch (error) {
      throw await diagnose(this, error);
    }
  }
}
