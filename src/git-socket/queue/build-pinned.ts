import { GitFailure } from '../../git/git-failure.js';
import type { CommitId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { buildLandingCommit, type LandingCommit, type Work } from '../landing/landing-commit.js';
import type { Pins } from '../repository/pins.js';

const TRIES = 4;

/** Builds the commit and pins it. Until then a prune can take what has been written, so a failure starts it again. */
export async function buildPinned(
  gitDir: string,
  pins: Pins,
  work: Work,
  parent: CommitId,
): Promise<LandingCommit | Refusal> {
  for (let tries = 1; ; tries++) {
    try {
      const built = await buildLandingCommit(gitDir, work, parent);
      if (built instanceof Refusal) return built;
      for (const [index, commit] of [...built.earlier, built.commit].entries())
        await pins.add(commit, built.earlier[index - 1] ?? parent);
      return built;
    } catch (error) {
      if (!(error instanceof GitFailure) || error.timedOut || tries === TRIES) throw error;
    }
  }
}
