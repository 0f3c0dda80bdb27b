import { open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CarriedOut, Intent, Move } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import type { Broker } from '../../broker/store/broker.js';
import { GitFailure } from '../../git/git-failure.js';
import { keepGit } from '../../git/kept-git.js';
import type { KeptProcess } from '../../git/kept-process.js';
import { NO_OBJECT } from '../../git/refs.js';
import type { Home } from '../../protocol/home.js';
import { branchRef, type CandidateId, type CommitId, candidateRef, type RefName } from '../../protocol/ids.js';
import type { Log } from './log.js';
import type { RefWriters } from './ref-writers.js';

export function gitDirOf(home: Home, project: string): string {
  return join(home.repos, `${project}.git`);
}

/** A project's bare repository, and the only code that writes its guarded refs. */
export class BareRepository {
  readonly project: string;
  readonly gitDir: string;
  readonly broker: Broker;
  readonly writers: RefWriters;
  readonly log: Log;
  readonly #refUpdates: KeptProcess;

  constructor({ broker, writers, log }: Pick<BareRepository, 'broker' | 'writers' | 'log'>, project: string) {
    this.project = project;
    this.gitDir = gitDirOf(broker.home, project);
    this.broker = broker;
    this.writers = writers;
    this.log = log;
    this.#refUpdates = keepGit(this.gitDir, ['update-ref', '--no-deref', '--stdin'], {
      descriptors: [writers.descriptor],
    });
  }

  /** The commit point. It fails unless the ref is at `from`. */
  async moveBranch<Stored extends Intent>(_lock: Lock, intent: Stored): Promise<CarriedOut<Stored>> {
    await this.#swap(intent);
    return intent as CarriedOut<Stored>;
  }

  /** For `reconcile`: writes a drifted branch as a plain ref. It stays drifted, so no intent is needed. */
  async rewriteBranch(_lock: Lock, move: Move): Promise<void> {
    await this.#swap(move);
  }

  async pinCandidate(_lock: Lock, candidate: CandidateId, commit: CommitId): Promise<void> {
    await this.#writeRef(candidateRef(candidate), [commit]);
  }

  /** Resolves when no child is left that could write a guarded ref. */
  async close(): Promise<void> {
    await this.#refUpdates.end();
  }

  #swap({ branch, from, to }: Move): Promise<void> {
    return this.#writeRef(branchRef(branch), [to ?? NO_OBJECT, from ?? NO_OBJECT]);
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
