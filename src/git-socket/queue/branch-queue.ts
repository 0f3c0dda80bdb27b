import { type Branch, branchOf } from '../../broker/landing/branches.js';
import { type Landing, landingById, type QueuedLanding, queueOf } from '../../broker/landing/landings.js';
import { exemptLandings } from '../../broker/landing/pause-branch.js';
import { newsOfQueue, showGating } from '../../broker/landing/queue-progress.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import { stoppedRules } from '../../broker/rules/stop-rules.js';
import type { Business } from '../../broker/settings/business.js';
import { projectFor } from '../../broker/settings/projects.js';
import { addPaths, pathsOf } from '../../broker/tasks/candidates.js';
import { type JobOfLink, planQueue } from '../../gate/job-planner.js';
import { afterPassing, type Standings } from '../../gate/passing.js';
import { GitFailure } from '../../git/git-failure.js';
import type { GateRunId, LandingId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { GateSettings } from '../../protocol/settings/gate-settings.js';
import { type PlannedGateRun, planChainRuns } from '../landing/clearance.js';
import { noticeDrift } from '../landing/drift.js';
import { landFront, staysQueued } from '../landing/under-lock.js';
import { diskFull } from '../repository/disk-full.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import {
  type AssessedLink,
  type AssessedNeed,
  assessChain,
  mustFollow,
  overlapsIn,
  type PlannedLink,
} from './assess-chain.js';
import { blame } from './blame.js';
import { Chain, type Link } from './chain.js';

const REF_UPDATE_TRIES = 3;
const UNGATED_BATCH = 32;
/** Where there are jobs, a landing this far back can still pass. Each pass builds the chain again. */
const PASSING_REACH = 32;

/** How far ahead the chain is built: as far as the planner could want to test. */
function chainLength({ steps, jobs = [], slots, batch }: GateSettings): number {
  if (jobs.length > 0) return Math.max(PASSING_REACH, 2 * slots * batch);
  return steps.length === 0 ? UNGATED_BATCH : 2 * slots * batch;
}

/**
 * How much of the chain fills the slots, and holds every gate run that has begun. The rest is merged while they run. With
 * jobs, a link at any place may be the one to test next.
 */
function linksForSlots({ steps, jobs = [], slots, batch }: GateSettings, queue: QueuedLanding[]): number {
  if (jobs.length > 0 || steps.length === 0) return Infinity;
  return Math.max(slots * batch, queue.findLastIndex(({ gateRun }) => gateRun) + 1);
}

/** One branch's part of the queue step. All that it keeps in memory can be made again from the record, or lost. */
export class BranchQueue {
  readonly chain: Chain;
  /** The last plan turned down a pass that may pay later. */
  dependsOnTime = false;
  /** The last step left merges until the slots are filled. */
  hasMergesLeft = false;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #pins: Pins;
  readonly #failedUpdates = new Map<LandingId, number>();
  #standings: Standings = new Map();
  #planned: { business: Business; shape: string; links: PlannedLink[] } | undefined;
  /** How things stood when the landings last passed `checkLand`. No promise rests on it: that runs again before a move. */
  #checked: { business: Business; epoch: number; stopped: string; news: Map<LandingId, number> } | undefined;

  constructor(repository: Repository, pins: Pins, name: string) {
    this.chain = new Chain(repository, pins);
    this.#repository = repository;
    this.#name = name;
    this.#pins = pins;
  }

  /** Lands or refuses something and says `again`, or else returns the gate runs that should be running. */
  async step(mergesAll: boolean): Promise<PlannedGateRun[] | 'again'> {
    const { broker, project } = this.#repository;
    const branch = branchOf(broker, project, this.#name);
    const landings = queueOf(broker, project, this.#name);
    this.dependsOnTime = this.hasMergesLeft = false;
    if (landings.length === 0) {
      this.#planned = undefined;
      this.#standings = new Map();
      this.chain.clear();
      this.#failedUpdates.clear();
      return [];
    }
    if (!branch.tip || branch.drifted) return this.#sweep(landings).then(() => 'again');
    const moving = branch.paused ? exemptLandings(broker, landings) : landings;
    if (moving.length === 0) return (await this.#sweepChanged(branch)) ? 'again' : [];

    const [{ gate }, queue] = [projectFor(broker, project, this.#name), this.inOrder(moving)];
    const enough = mergesAll ? Infinity : linksForSlots(gate, queue);
    this.hasMergesLeft = await this.chain.rebuild(branch.tip, queue, chainLength(gate), enough);
    const stuck = this.chain.parked.find(({ atHead }) => atHead);
    if (stuck?.refusal) return this.#refuse(stuck.landing, stuck.refusal).then(() => 'again');
    const widened = this.chain.links.filter((link) => this.#changesUnknownPath(link));
    if (widened.length > 0) return this.#widen(widened).then(() => 'again');
    await this.#planRuns();
    return this.#follow(branch, moving);
  }

  /** The queue as it stands after the passing so far. */
  inOrder(queue: QueuedLanding[]): QueuedLanding[] {
    return afterPassing(queue, this.#standings, mustFollow);
  }

  assess(queue: QueuedLanding[]): AssessedLink[] {
    const { broker, project } = this.#repository;
    return assessChain(broker, project, this.#planned?.links ?? [], queue);
  }

  /** The gate runs of the chain that have begun. */
  running(): PlannedGateRun[] {
    const needs = this.assess([]).flatMap(({ needs }) => needs);
    return needs.filter(({ result }) => result === 'running').map(({ planned }) => planned);
  }

  /** Marks each landing with the nearest run that includes it, of the first of its jobs that has one. */
  showProgress(): void {
    const { broker, project } = this.#repository;
    const runs = new Map<LandingId, GateRunId>();
    const nearest = new Map<string | null, GateRunId>();
    for (const { id, needs } of this.assess([]).reverse()) {
      for (const { job, result, run } of needs) if (result === 'running' && run) nearest.set(job, run.id);
      const own = needs.find(({ result }) => result === 'running')?.run?.id;
      const shown = own ?? needs.map(({ job }) => nearest.get(job)).find(Boolean);
      if (shown) runs.set(id, shown);
    }
    showGating(broker, project, this.#name, runs);
  }

  /** Works out the keys, unless the chain and the settings are as they were. */
  async #planRuns(): Promise<void> {
    const { broker, project, gitDir } = this.#repository;
    const { business } = broker;
    const { links, parked } = this.chain;
    const shape = [...links, ...parked]
      .map(({ landing }, index) => `${landing.id} ${landing.priority} ${links[index]?.commit}`)
      .join();
    if (this.#planned?.business === business && this.#planned.shape === shape) return;
    const settings = projectFor(broker, project, this.#name);
    const runs = await planChainRuns(gitDir, settings, links);
    const overlaps = settings.gate.jobs?.length ? overlapsIn(broker, this.chain) : [];
    const planned = links.map((link, index) => ({ link, runs: runs[index] ?? [], overlaps: overlaps[index] ?? [] }));
    this.#planned = { business, shape, links: planned };
  }

  /** Refuses those that would no longer pass `checkLand`, so that none waits or is gated in vain. */
  async #sweep(doubted: Landing[]): Promise<void> {
    await this.#repository.withLock(async (lock) => {
      await noticeDrift(this.#repository, lock, this.#name);
      // The order puts each landing behind its base, so a base that is queued at all is ahead.
      const queued = queueOf(lock.broker, lock.project, this.#name).map(({ task }) => task);
      for (const landing of doubted) await staysQueued(this.#repository, lock, landing, queued);
    });
  }

  /** Sweeps the landings to which anything has happened since they were last checked. Returns whether there were any. */
  async #sweepChanged({ project, branch, epoch }: Branch): Promise<boolean> {
    const { broker } = this.#repository;
    const { business } = broker;
    const news = new Map(newsOfQueue(broker, project, branch).map((row) => [row.id, row.news]));
    const [last, stopped] = [this.#checked, stoppedRules(broker, project).join()];
    const known =
      last?.business === business && last.epoch === epoch && last.stopped === stopped ? last.news : undefined;
    const changed = [...news.keys()].filter((id) => known?.get(id) !== news.get(id));
    if (changed.length > 0) await this.#sweep(changed.map((id) => landingById(broker, id)));
    this.#checked = { business, epoch, stopped, news };
    return changed.length > 0;
  }

  /** A merge can carry an edit into a file that the tip has moved, where other rules may apply. */
  async #widen(links: Link[]): Promise<void> {
    await this.#repository.withLock((lock) => {
      for (const { landing, paths } of links) addPaths(lock, landing.candidate, paths);
    });
    await this.#sweep(links.map(({ landing }) => landing));
  }

  async #follow(branch: Branch, queue: QueuedLanding[]): Promise<PlannedGateRun[] | 'again'> {
    const { broker } = this.#repository;
    if (this.#planned?.business !== broker.business) return 'again';
    const assessed = this.assess(queue);
    const plan = planQueue(assessed, this.#standings, projectFor(broker, branch.project, branch.branch).gate);
    [this.#standings, this.dependsOnTime] = [plan.standings, plan.dependsOnTime];
    if (plan.reorders) return 'again';
    if (plan.land > 0) return this.#land(this.chain.links.slice(0, plan.land)).then(() => 'again');
    if (await this.#sweepChanged(branch)) return 'again';

    const find = ({ id, job }: JobOfLink): (AssessedNeed & { link: Link })[] =>
      assessed.flatMap(({ link, needs }) =>
        link.landing.id === id ? needs.filter((need) => need.job === job).map((need) => ({ ...need, link })) : [],
      );
    const wanted: PlannedGateRun[] = [];
    for (const { link, run } of plan.blame.flatMap(find)) {
      const tipRun = run && (await blame(this.#repository, branch, link, run));
      if (!tipRun) return 'again';
      wanted.push(tipRun);
    }
    return [...wanted, ...plan.test.flatMap(find).map(({ planned }) => planned)];
  }

  async #land(links: Link[]): Promise<void> {
    try {
      await landFront(this.#repository, this.#pins, this.#name, links);
    } catch (error) {
      const head = links[0]?.landing;
      if (!(error instanceof GitFailure) || !head) throw error;
      this.#repository.log.warn({ err: error, landing: head.id }, 'the ref update failed');
      const failures = (this.#failedUpdates.get(head.id) ?? 0) + 1;
      this.#failedUpdates.set(head.id, failures);
      await this.chain.clearIfBroken();
      // Taking the lock settles the intent, so a landing whose ref did move is recorded and cannot be refused.
      if (failures < REF_UPDATE_TRIES) return this.#sweep([head]);
      await this.#refuse(
        head,
        diskFull(error) ?? new Refusal('ref-update-failed', `Git could not move ${this.#name}: ${error.stderr}`),
      );
    }
  }

  async #refuse(landing: QueuedLanding, refusal: Refusal): Promise<void> {
    await this.#repository.withLock(async (lock) => {
      await noticeDrift(this.#repository, lock, this.#name);
      if (await staysQueued(this.#repository, lock, landing, [])) refuseLanding(lock, landing.id, refusal);
    });
  }

  #changesUnknownPath({ landing, paths }: Link): boolean {
    const known = new Set(pathsOf(this.#repository.broker, landing.candidate));
    return paths.some((path) => !known.has(path));
  }
}
