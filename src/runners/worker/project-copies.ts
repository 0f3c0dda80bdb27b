import { fetchForGate, tidyCopy } from '../../git/fetch-for-gate.js';
import { remoteOf } from '../../git-socket/git-socket.js';
import { gitDirOf } from '../../git-socket/repository/bare-repository.js';
import { clearLeftovers } from '../../git-socket/repository/repository-setup.js';
import type { Connection } from '../../protocol/client.js';
import type { Home } from '../../protocol/home.js';
import type { ClaimedJob } from './claimed-run.js';

interface Copy {
  users: number;
  lastInLine: Promise<unknown>;
}

/** A worker's bare copy of each project. Fetches into one copy take turns. */
export class ProjectCopies {
  readonly #home: Home;
  readonly #connection: Connection;
  readonly #copies = new Map<string, Copy>();

  constructor(home: Home, connection: Connection) {
    this.#home = home;
    this.#connection = connection;
  }

  /** Fetches the job's commit, and lends the copy that has it. */
  async use<Result>(job: ClaimedJob, signal: AbortSignal, work: (gitDir: string) => Promise<Result>): Promise<Result> {
    const { project, ref, commit } = job;
    const { url, token } = this.#connection;
    const gitDir = gitDirOf(this.#home, project);
    const copy = this.#copies.get(project) ?? { users: 0, lastInLine: Promise.resolve() };
    this.#copies.set(project, copy);
    copy.users++;
    const fetched = copy.lastInLine.then(async () => {
      if (copy.users === 1) await clearLeftovers(gitDir);
      await fetchForGate({ gitDir, remote: remoteOf(url.replace(/\/+$/, ''), project), token, ref, commit }, signal);
      if (copy.users === 1) await tidyCopy(gitDir);
    });
    copy.lastInLine = fetched.catch(() => {});
    try {
      await fetched;
      return await work(gitDir);
    } finally {
      copy.users--;
    }
  }
}
