import { existsSync } from 'node:fs';
import { recordedTips } from '../../broker/landing/recorded-tips.js';
import { GitFailure } from '../../git/git-failure.js';
import { keepGit } from '../../git/kept-git.js';
import type { KeptProcess } from '../../git/kept-process.js';
import { listRefs } from '../../git/refs.js';
import { secureCommits } from '../../git/secure-commits.js';
import type { CommitId } from '../../protocol/ids.js';
import type { BareRepository } from './bare-repository.js';
import { QUEUE_REFS } from './gate-refs.js';

/** The next start writes these refs again, so they need no sync. */
const UNSYNCED = { 'core.fsync': 'none' };
/** A deletion may rewrite packed-refs, which holds other refs, so it is synced. One that would have to wait is made later. */
const UNHURRIED = { 'core.packedRefsTimeout': '0' };

/** The refs that keep the queue's commits and the recorded tips from `git gc`. Each is named for its commit. */
export class Pins {
  readonly #repository: BareRepository;
  readonly #updates: KeptProcess;
  readonly #deletions: KeptProcess;
  readonly #pinned = new Set<CommitId>();
  #hasListed = false;
  #pauses = 0;

  constructor(repository: BareRepository) {
    this.#repository = repository;
    const keep = (config: Record<string, string>): KeptProcess =>
      keepGit(repository.gitDir, ['update-ref', '--stdin', '--no-deref'], {
        config,
        descriptors: [repository.writers.descriptor],
      });
    [this.#updates, this.#deletions] = [keep(UNSYNCED), keep(UNHURRIED)];
  }

  /** Pins a commit that was just written on `parent`. It fails if a prune has taken a part of the commit first. */
  async add(commit: CommitId, parent: CommitId): Promise<void> {
    await this.#pin(commit);
    await secureCommits(this.#repository.gitDir, parent, [commit]).catch(async (error: unknown) => {
      // A ref to a commit with a hole would fail every gc.
      await this.#unpin([commit]);
      throw error;
    });
  }

  /** Drops no pin during the work, which makes commits outside the queue's step. */
  async keepingAll<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#pauses++;
    return work().finally(() => this.#pauses--);
  }

  /** Leaves pins on the recorded tips and on what is `inUse`, and on nothing else, whichever service wrote them. */
  async tidy(inUse: () => CommitId[]): Promise<void> {
    const { broker, project, gitDir } = this.#repository;
    if (!existsSync(gitDir)) return;
    if (!this.#hasListed) for (const { object } of await listRefs(gitDir, QUEUE_REFS)) this.#pinned.add(object);
    this.#hasListed = true;

    const tips = recordedTips(broker, project);
    for (const tip of tips.filter((commit) => !this.#pinned.has(commit))) {
      await this.#pin(tip).catch((error: unknown) => {
        // A tip that is already lost counts as pinned, or every step would try it again.
        if (!(error instanceof GitFailure && error.stderr.includes('nonexistent object'))) this.#pinned.delete(tip);
        this.#warn(error);
      });
    }
    if (this.#pauses > 0) return;
    const wanted = new Set([...tips, ...inUse()]);
    await this.#unpin([...this.#pinned].filter((commit) => !wanted.has(commit)));
  }

  async close(): Promise<void> {
    await Promise.all([this.#updates.end(), this.#deletions.end()]);
  }

  async #pin(commit: CommitId): Promise<void> {
    this.#pinned.add(commit);
    await this.#write(this.#updates, [`update ${QUEUE_REFS}/${commit} ${commit}`]);
  }

  async #unpin(commits: CommitId[]): Promise<void> {
    if (commits.length === 0) return;
    for (const commit of commits) this.#pinned.delete(commit);
    await this.#write(
      this.#deletions,
      commits.map((commit) => `delete ${QUEUE_REFS}/${commit}`),
    ).catch((error: unknown) => {
      for (const commit of commits) this.#pinned.add(commit);
      this.#warn(error);
    });
  }

  #write(git: KeptProcess, commands: string[]): Promise<string> {
    return git.ask(['start', ...commands, 'commit', ''].join('\n'), 'commit: ok\n');
  }

  #warn(error: unknown): void {
    this.#repository.log.warn({ err: error, project: this.#repository.project }, "the queue's refs are not up to date");
  }
}
