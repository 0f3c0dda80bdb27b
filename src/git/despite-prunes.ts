import { GitFailure } from './git-failure.js';

const TRIES = 4;

/** For work that writes only objects with no ref, such as trial merges. A prune can take those, so a failure starts it again. */
export async function despitePrunes<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitFailure) || error.killed || error.timedOut || tries === TRIES) throw error;
    }
  }
}
