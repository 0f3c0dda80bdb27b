import { recordRefusalCounts } from '../../broker/refusal-record.js';
import type { GitSocket } from '../git-socket.js';
import { expireGitScraps, expireRunFiles } from './expire-files.js';
import { packRepository } from './pack-repository.js';

const MINUTE_MS = 60_000;
const TIDYING_MINUTES = 10;

/** Keeps the home small and its repositories quick, from a minute after the start. Returns the way to stop. */
export function startMaintenance(socket: GitSocket): () => Promise<void> {
  const { broker, log } = socket;
  const stopping = new AbortController();
  let round: Promise<void> | undefined;
  let minutes = 0;

  async function attempt(chore: () => unknown): Promise<void> {
    try {
      await chore();
    } catch (error) {
      if (!stopping.signal.aborted) log.warn({ err: error }, 'maintenance failed, and will be tried again');
    }
  }

  async function tidy(): Promise<void> {
    await attempt(() => expireRunFiles(broker));
    for (const repository of socket.repositories()) {
      if (stopping.signal.aborted) break;
      await attempt(() => expireGitScraps(repository.gitDir));
      await attempt(() => packRepository(repository, stopping.signal));
    }
    round = undefined;
  }

  const timer = setInterval(() => {
    void attempt(() => recordRefusalCounts(broker));
    if (minutes++ % TIDYING_MINUTES === 0) round ??= tidy();
  }, MINUTE_MS);

  return async () => {
    clearInterval(timer);
    stopping.abort();
    await round;
    await attempt(() => recordRefusalCounts(broker));
  };
}
