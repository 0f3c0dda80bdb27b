import { mkdirSync } from 'node:fs';
import { Broker } from '../broker/broker.js';
import { businessFrom, readBusiness, readBusinessTexts } from '../broker/business-file.js';
import { recordBusinessProblem } from '../broker/business-record.js';
import { cancelLeftoverRuns } from '../broker/gate-runs.js';
import { projectNamed } from '../broker/projects.js';
import type { GateRunner } from '../gate/gate-job.js';
import { GitFailure } from '../git/git-failure.js';
import type { Home } from '../protocol/home.js';
import { SERVICE } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { lookForDrift } from './drift.js';
import { recordDirectPushes, restoreHooks } from './hooks.js';
import type { Log } from './log.js';
import { Mirror } from './mirror/mirror.js';
import { pinLeftovers } from './pin-candidates.js';
import { Queue } from './queue/queue.js';
import { recoverRepositories } from './recovery.js';
import { type RefWriters, succeedRefWriters } from './ref-writers.js';
import { applyBusiness } from './reload.js';
import { Repository } from './repository.js';
import { configureRepository } from './repository-setup.js';

export function remoteOf(url: string, project: string): string {
  return `${url}/git/${project}.git`;
}

/** The only writer of a home's repositories. It has one Repository, Queue and Mirror for each project. */
export class GitSocket {
  readonly broker: Broker;
  readonly writers: RefWriters;
  readonly log: Log;
  /** Where the service listens; empty until `begin`. */
  url = '';
  readonly #repositories = new Map<string, Repository>();
  readonly #queues = new Map<string, Queue>();
  readonly #mirrors = new Map<string, Mirror>();
  #runner: GateRunner | undefined;
  /** The texts of the business and role files as they were last tried. */
  #seen: string | undefined;
  #reloading: Promise<void> | undefined;

  private constructor(broker: Broker, writers: RefWriters, log: Log) {
    this.broker = broker;
    this.writers = writers;
    this.log = log;
  }

  /** Recovers from however the last service ended. The caller holds the home lock. */
  static async open(home: Home, log: Log): Promise<GitSocket> {
    const broker = new Broker(home, readBusiness(home));
    mkdirSync(home.repos, { recursive: true });
    const socket = new GitSocket(broker, await succeedRefWriters(home, log), log);
    try {
      await recoverRepositories(broker);
      await socket.refresh();
      if (broker.businessProblem) throw broker.businessProblem;
      cancelLeftoverRuns(broker);
      return socket;
    } catch (error) {
      await socket.close();
      throw error;
    }
  }

  /** Starts the queues. */
  async begin(url: string, runner: GateRunner): Promise<void> {
    this.url = url;
    this.#runner = runner;
    await this.#serveProjects();
  }

  repository(project: string): Repository {
    return this.#repositoryOf(projectNamed(this.broker, project).name);
  }

  repositories(): Repository[] {
    return [...this.broker.business.projects.keys()].map((project) => this.#repositoryOf(project));
  }

  queue(project: string): Queue {
    const repository = this.repository(project);
    if (!this.#runner) throw new Error('The queues have not been started.');
    const queue = this.#queues.get(project) ?? new Queue(repository, this.#runner, () => this.refresh());
    this.#queues.set(project, queue);
    return queue;
  }

  mirror(project: string): Mirror {
    const mirror = this.#mirrors.get(project) ?? new Mirror(this.repository(project));
    this.#mirrors.set(project, mirror);
    return mirror;
  }

  /** Puts a changed business file in force; a bad one leaves the last good one. Never call it with a lock held. */
  async refresh(actor = SERVICE): Promise<void> {
    while (this.#reloading) await this.#reloading;
    try {
      const texts = readBusinessTexts(this.broker.home);
      const seen = JSON.stringify(texts);
      if (seen === this.#seen) return;
      this.#seen = seen;
      const reloading = this.#reload(businessFrom(texts), actor);
      const done = (): void => {
        this.#reloading = undefined;
      };
      this.#reloading = reloading.then(done, done);
      await reloading;
    } catch (error) {
      if (error instanceof Refusal && error.code === 'invalid-business') return this.#keepLastGood(error);
      this.#seen = undefined;
      throw error;
    }
  }

  /** Looks for what happened behind the service's back. */
  async patrol(): Promise<void> {
    await this.refresh();
    for (const repository of this.repositories()) {
      try {
        recordDirectPushes(repository);
        await pinLeftovers(repository);
        await lookForDrift(repository);
      } catch (error) {
        // One damaged repository must not hide the others, nor the inbox.
        if (!(error instanceof GitFailure)) throw error;
        this.log.error({ err: error, project: repository.project }, 'the repository cannot be read');
      }
    }
  }

  async close(): Promise<void> {
    this.#runner = undefined;
    await Promise.all([...this.#queues.values()].map((queue) => queue.close()));
    await Promise.all([...this.#mirrors.values()].map((mirror) => mirror.close()));
    await Promise.all([...this.#repositories.values()].map((repository) => repository.close()));
    this.writers.close();
    this.broker.close();
  }

  async #reload(business: Broker['business'], actor: string): Promise<void> {
    const projects = new Set([...this.#repositories.keys(), ...business.projects.keys()]);
    await applyBusiness(
      this.broker,
      [...projects].map((project) => this.#repositoryOf(project)),
      business,
      actor,
    );
    this.broker.businessProblem = undefined;
    if (this.#runner) await this.#serveProjects();
  }

  #keepLastGood(problem: Refusal): void {
    // A file that cannot be read may come back as it was, and must then be tried again.
    if (problem.fields.unreadable) this.#seen = undefined;
    if (problem.message !== this.broker.businessProblem?.message)
      this.log.warn({ problem: problem.message }, 'the business file was refused');
    recordBusinessProblem(this.broker, problem);
  }

  async #serveProjects(): Promise<void> {
    for (const repository of this.repositories()) {
      if (this.#queues.has(repository.project)) continue;
      restoreHooks(repository);
      await configureRepository(repository.gitDir, remoteOf(this.url, repository.project));
      this.queue(repository.project);
    }
    for (const queue of this.#queues.values()) queue.wake();
    for (const { project } of this.repositories()) this.mirror(project).wake();
  }

  #repositoryOf(project: string): Repository {
    const repository = this.#repositories.get(project) ?? new Repository(this, project);
    this.#repositories.set(project, repository);
    return repository;
  }
}
