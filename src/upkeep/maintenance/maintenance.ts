import { latestEventAbout } from '../../broker/store/read-trail.js';
import { recordRefusalCounts } from '../../broker/store/refusal-record.js';
import { expireIdleReports } from '../../broker/tests/expire-reports.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import { stallOf } from '../../git-socket/repository/damage.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { expireGitScraps, expireLogs, expireScratch } from './expire-files.js';
import { packObjects, packRefs } from './pack-repository.js';

/** Keeps the home small and its repositories quick. Returns the way to stop. */
export function startMaintenance(socket: GitSocket): () => Promise<void> {
  const { broker, log } = socket;
  const stopping = new AbortController();
  const underWay = new Map<string, Promise<void>>();
  const failing = new Set<string>();

  async function attempt(chore: string, work: () => unknown): Promise<void> {
    if (stopping.signal.aborted) return;
    try {
      await work();
      failing.delete(chore);
    } catch (error) {
      if (stopping.signal.aborted || failing.has(chore)) return;
      failing.add(chore);
      log.warn({ err: error, chore }, 'maintenance failed, and will be tried again');
    }
  }

  const inEachRepository = (chore: string, work: (repository: Repository) => Promise<void>) => async () => {
    for (const repository of socket.repositories()) {
      // A git that does not answer would hold up the projects after this one.
      if (stallOf(repository)) continue;
      await attempt(`${chore} of ${repository.project}`, () => work(repository));
    }
  };

  /** The service writes refs only around events, so those of a project with no news since the last two looks are as they were. */
  const newsAtLooks = new WeakMap<Repository, number[]>();
  async function packNewRefs(repository: Repository): Promise<void> {
    const news = latestEventAbout(broker, repository.project);
    const [last = -1, beforeLast] = newsAtLooks.get(repository) ?? [];
    if (news === beforeLast) return;
    await packRefs(repository);
    newsAtLooks.set(repository, [news, last]);
  }

  /** A chore never overlaps itself, and a long one holds up no other. */
  function every(seconds: number, chore: string, work: () => unknown): NodeJS.Timeout {
    return setInterval(() => {
      if (underWay.has(chore)) return;
      const round = attempt(chore, work).finally(() => underWay.delete(chore));
      underWay.set(chore, round);
    }, seconds * 1000);
  }

  const timers = [
    every(5, 'refs', inEachRepository('refs', packNewRefs)),
    every(60, 'refusal counts', () => recordRefusalCounts(broker)),
    every(300, 'logs', () => expireLogs(broker)),
    every(300, 'test reports', () => expireIdleReports(broker)),
    every(300, 'scratch', () => expireScratch(broker)),
    every(
      300,
      'objects',
      inEachRepository('objects', async (repository) => {
        await expireGitScraps(repository.gitDir);
        await packObjects(repository, stopping.signal);
      }),
    ),
  ];

  return async () => {
    for (const timer of timers) clearInterval(timer);
    await attempt('refusal counts', () => recordRefusalCounts(broker));
    stopping.abort();
    await Promise.all(underWay.values());
  };
}
