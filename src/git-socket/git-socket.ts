import { mkdirSync } from 'node:fs';
import { retireExpiredTokens } from '../broker/authority/token-expiry.js';
import { cancelLeftoverGateRuns } from '../broker/gates/record-gate-run.js';
import { readBusiness } from '../broker/settings/business-file.js';
import { projectNamed } from '../broker/settings/projects.js';
import { listedProject } from '../broker/settings/protection.js';
import type { Broker } from '../broker/store/broker.js';
import { openBroker } from '../broker/store/open-broker.js';
import { IN_SERVICE } from '../broker/store/topics.js';
import type { GateRunner } from '../gate/gate-job.js';
import type { Home } from '../protocol/home.js';
import { SERVICE } from '../protocol/ids.js';
import { DEADLINES } from '../protocol/limits.js';
import { endsWithin } from './projects/patience.js';
import { PatrolTurns } from './projects/patrol-turns.js';
import { Reloader } from './projects/reload.js';
import { Watch } from './projects/watch.js';
import { Queue } from './queue/queue.js';
import { diagnose, excusingDamage } from './repository/damage.js';
import type { Log } from './repository/log.js';
import { type RefWriters, succeedRefWriters } from './repository/ref-writers.js';
import { Repository } from './repository/repository.js';

/** How long the start, and a call that is about all projects, wait for a slow one before they go on without it. */
const PATIENCE_MS = { start: 10_000, patrol: 3000 };

export function remoteOf(url: string, project: string): string {
  return `${url}/git/${project}.git`;
}

export interface GateRunners {
  run: GateRunner;
  clearLeftovers(repository: Repository): Promise<void>;
}

/** The only writer of a home's repositories. It has one Repository, Watch and Queue for each project. */
export class GitSocket {
  readonly broker: Broker;
  readonly writers: RefWriters;
  readonly reloader: Reloader;
  readonly log: Log;
  /** Where the service listens; empty until `begin`. */
  url = '';
  readonly #repositories = new Map<string, Repository>();
  readonly #watches = new Map<string, Watch>();
  readonly #queues = new Map<string, Queue>();
  readonly #turns = new PatrolTurns();
  readonly #stopListening: () => void;
  #runners: GateRunners | undefined;

  private constructor(broker: Broker, writers: RefWriters, log: Log) {
    this.broker = broker;
    this.writers = writers;
    this.reloader = new Reloader(broker, log);
    this.log = log;
    this.#stopListening = broker.changes.listen('business.json', () => this.#wakeAll());
  }

  /** Opens the record, once nothing of an earlier service can move a ref. The caller holds the home lock. */
  static async open(home: Home, log: Log): Promise<GitSocket> {
    const broker = openBroker(home, readBusiness(home));
    let socket: GitSocket | undefined;
    try {
      mkdirSync(home.repos, { recursive: true });
      socket = new GitSocket(broker, await succeedRefWriters(home, log), log);
      await socket.refresh();
      if (broker.businessProblem) throw broker.businessProblem;
      cancelLeftoverGateRuns(broker);
      return socket;
    } catch (error) {
      await (socket ?? broker).close();
      throw error;
    }
  }

  /** Recovers each project by itself, and starts its queue. */
  async begin(url: string, runners: GateRunners): Promise<void> {
    this.url = url;
    this.#runners = runners;
    await Promise.all(this.#listedWatches().map((watch) => watch.glance(PATIENCE_MS.start)));
  }

  /** Refuses a project that is not in service. */
  repository(project: string): Repository {
    const repository = this.repositoryOf(projectNamed(this.broker, project).name);
    if (repository.obstacle) throw repository.obstacle;
    return repository;
  }

  /** Whatever its state, also once it has left the business file. */
  repositoryOf(project: string): Repository {
    const repository = this.#repositories.get(project) ?? new Repository(this, project);
    this.#repositories.set(project, repository);
    return repository;
  }

  /** Those that are in service. */
  repositories(): Repository[] {
    return this.listed().filter(({ project, obstacle }) => !obstacle && this.broker.business.projects.has(project));
  }

  /** One for each project in the business file, whatever its state. */
  listed(): Repository[] {
    return Object.keys(this.broker.business.file.projects).map((project) => this.repositoryOf(project));
  }

  queue(project: string): Queue {
    const repository = this.repositoryOf(projectNamed(this.broker, project).name);
    if (!this.#runners) throw new Error('The queues have not been started.');
    const queue =
      this.#queues.get(project) ??
      new Queue(repository, excusingDamage(repository, this.#runners.run), () => this.refresh());
    this.#queues.set(project, queue);
    return queue;
  }

  /** Puts a changed business file in force. It waits for no project, unless a command, by `actor`, has just listed one. */
  async refresh(actor?: string): Promise<void> {
    if (this.reloader.reload(actor ?? SERVICE)) for (const watch of this.#listedWatches()) watch.followEdit();
    if (!actor) return;
    const added = this.listed().filter(({ project }) => !this.broker.business.projects.has(project));
    await Promise.all(added.map(({ project }) => this.catchUp(project)));
  }

  /** Before a call about one project: waits for its recovery or its new `protect` list, and notices fresh damage. */
  async catchUp(project: string): Promise<void> {
    await this.#watchOf(project)?.catchUp();
  }

  /** What to throw in place of a failure of a call about the project. */
  async diagnose(project: string, error: unknown): Promise<unknown> {
    return this.broker.business.projects.has(project) ? diagnose(this.repositoryOf(project), error) : error;
  }

  /** Looks for what happened behind the service's back: in all projects at once, or where it is due. */
  async patrol(where: 'everywhere' | 'where due' = 'everywhere'): Promise<void> {
    await this.refresh();
    retireExpiredTokens(this.broker);
    const all = this.#listedWatches();
    const inTurn = where === 'everywhere' ? new Set(all) : this.#turns.take(all);
    const due = all.filter((watch) => inTurn.has(watch) || !watch.seemsQuiet);
    await Promise.all(due.map((watch) => watch.glance(PATIENCE_MS.patrol)));
  }

  /** Ends all work on a project that has left the business file, does `last`, and forgets the project. */
  async retire(project: string, last: () => Promise<void>): Promise<void> {
    try {
      await this.#endWork(this.repositoryOf(project));
      await last();
    } finally {
      for (const all of [this.#watches, this.#queues, this.#repositories]) all.delete(project);
    }
  }

  /** For a service that is stopping: nobody waits for a lock any more. */
  endWaits(): void {
    for (const { lockLine } of this.#repositories.values()) lockLine.endWaits();
  }

  /** What is still stalled at the deadline is left as a kill would leave it, for the next start to settle. */
  async close(): Promise<void> {
    this.#runners = undefined;
    this.#stopListening();
    const closing = Promise.all([...this.#repositories.values()].map((repository) => this.#endWork(repository)));
    if (!(await endsWithin(DEADLINES.repositoryLock * 1000, closing)))
      this.log.warn({}, 'stopping without the work of a stalled project');
    this.writers.close();
    this.broker.close();
  }

  async #endWork(repository: Repository): Promise<void> {
    await Promise.all([this.#watches, this.#queues].map(async (all) => all.get(repository.project)?.close()));
    await repository.close();
  }

  #wake(project: string): void {
    if (!this.#runners || !this.broker.business.projects.has(project)) return;
    this.queue(project).wake();
    this.repositoryOf(project).contentChecks.resume();
    this.broker.changes.announce([IN_SERVICE]);
  }

  #wakeAll(): void {
    for (const { project } of this.repositories()) this.#wake(project);
    // A project that has left the file has landings to refuse.
    for (const queue of this.#queues.values()) queue.wake();
  }

  #listedWatches(): Watch[] {
    return this.listed().flatMap(({ project }) => this.#watchOf(project) ?? []);
  }

  #watchOf(project: string): Watch | undefined {
    const runners = this.#runners;
    if (!runners || !listedProject(this.broker.business.file, project)) return undefined;
    const repository = this.repositoryOf(project);
    const watch =
      this.#watches.get(project) ??
      new Watch(repository, {
        remote: remoteOf(this.url, project),
        clearRuns: () => runners.clearLeftovers(repository),
        wake: () => this.#wake(project),
      });
    this.#watches.set(project, watch);
    return watch;
  }
}
