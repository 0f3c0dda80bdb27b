import { open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Intent } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { projectBusy } from '../../broker/settings/outages.js';
import type { Broker } from '../../broker/store/broker.js';
import { GitFailure } from '../../git/git-failure.js';
import { keepGit } from '../../git/kept-git.js';
import type { KeptProcess } from '../../git/kept-process.js';
import { NO_OBJECT } from '../../git/refs.js';
import type { Home } from '../../protocol/home.js';
import { branchRef, type CandidateId, type CommitId, candidateRef, type RefName } from '../../protocol/ids.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { Reloader } from '../projects/reload.js';
import { diagnose } from './damage.js';
import type { Log } from './log.js';
import { prepareTurn } from './recovery.js';
import type { RefWriters } from './ref-writers.js';
import { RepositoryLock } from './repository-lock.js';

export function gitDirOf(home: Home, project: string): string {
  return join(home.repos, `${project}.git`);
}

export interface Surroundings {
  broker: Broker;
  writers: RefWriters;
  reloader: Reloader;
  log: Log;
}

/** A project's bare repository: its lock, and the only code that writes its guarded refs. */
export class Repository {
  readonly project: string;
  readonly gitDir: string;
  readonly broker: Broker;
  readonly writers: RefWriters;
  readonly reloader: Reloader;
  readonly log: Log;
  readonly lockLine: RepositoryLock;
  /** What keeps the project from being served. It is set until the repository has been recovered. */
  obstacle: Refusal | undefined;
  /** Set from when git misses a deadline until it answers again. */
  stall: Refusal | undefined;
  readonly #refUpdates: KeptProcess;

  constructor({ broker, writers, reloader, log }: Surroundings, project: string) {
    this.project = project;
    this.gitDir = gitDirOf(broker.home, project);
    this.broker = broker;
    this.writers = writers;
    this.reloader = reloader;
    this.log = log;
    this.lockLine = new RepositoryLock(project, this.gitDir, log);
    this.obstacle = projectBusy(project, 'Its recovery has not ended.');
    this.#refUpdates = keepGit(this.gitDir, ['update-ref', '--no-deref', '--stdin'], {
      descriptors: [writers.descriptor],
    });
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

  /** Resolves when everyone now in line for the lock has had it, and no child is left that could write a ref. */
  async close(): Promise<void> {
    await this.lockLine.idle;
    await this.#refUpdates.end();
  }

  /** The commit point. It fails unless the ref is at `from`. */
  async moveBranch(_held: Lock, { branch, from, to }: Pick<Intent, 'branch' | 'from' | 'to'>): Promise<void> {
    await this.#writeRef(branchRef(branch), [to ?? NO_OBJECT, from ?? NO_OBJECT]);
  }

  async pinCandidate(_held: Lock, candidate: CandidateId, commit: CommitId): Promise<void> {
    await this.#writeRef(candidateRef(candidate), [commit]);
  }

  async #writeRef(ref: RefName, values: string[]): Promise<void> {
    try {
      await this.#refUpdates.ask(`start\nupdate ${ref} ${values.join(' ')}\ncommit\n`, 'commit: ok\n');
    } catch (error) {
      // The child has ended, so lock files that it left can go.
      const leftovers = error instanceof GitFailure && error.killed ? [`${ref}.lock`, 'HEAD.lock'] : [];
      for (const name of leftovers) await rm(join(this.gitDir, name), { force: true });
      throw error;
    }
    if (values[0] === NO_OBJECT) return;
    // Git syncs the ref's file, but not the folder into which it renames it.
    const folder = await open(dirname(join(this.gitDir, ref))).catch((error: NodeJS.ErrnoException) => {
      // Maintenance has just moved the ref into packed-refs.
      if (error.code === 'ENOENT') return open(this.gitDir);
      throw error;
    });
    await folder.sync().finally(() => folder.close());
  }
}
