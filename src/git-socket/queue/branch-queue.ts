import { decisionById } from '../../broker/decisions/decisions.js';
import { type Branch, branchOf } from '../../broker/landing/branches.js';
import { type Landing, landingById, type QueuedLanding, queueOf } from '../../broker/landing/landings.js';
import { newsOfQueue, showGating } from '../../broker/landing/queue-progress.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import type { Business } from '../../broker/settings/business.js';
import { projectFor } from '../../broker/settings/projects.js';
import { addPaths, pathsOf } from '../../broker/tasks/candidates.js';
import { type LinkResult, planChain } from '../../gate/planner.js';
import { GitFailure } from '../../git/git-failure.js';
import type { GateRunId, LandingId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { GateSettings } from '../../protocol/settings/gate-settings.js';
import { type GateResult, gateResultOf, type PlannedGateRun, planChainRuns } from '../landing/clearance.js';
import { noticeDrift } from '../landing/drift.js';
import { landFront, staysQueued } from '../landing/under-lock.js';
import { diskFull } from '../repository/disk-full.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { blame } from './blame.js';
import { Chain, type Link } from './chain.js';

const REF_UPDATE_TRIES = 3;
const UNGATED_BATCH = 32;

/** How far ahead the chain is built: as far as the planner could want to test. */
function chainLength({ steps, slots, batch }: GateSettings): number {
  return steps.length === 0 ? UNGATED_BATCH : 2 * slots * batch;
}

export interface AssessedLink {
  link: Link;
  planned: PlannedGateRun;
  gateResult: GateResult;
  result: LinkResult;
}

/** One branch's part of the queue step. All that it keeps in memory can be made again from the record. */
export class BranchQueue {
  readonly chain: Chain;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #pins: Pins;
  readonly #failedUpdates = new Map<LandingId, number>();
  /** How things stood when the landings last passed `checkLand`. No promise rests on it: that runs again before a move. */
  #checked: { business: Business; epoch: number; news: Map<LandingId, number> } | undefined;

  constructor(repository: Repository, pins: Pins, name: string) {
    this.chain = new Chain(repository, pins);
    this.#repository = repository;
    this.#name = name;
    this.#pins = pins;
  }

  /** Lands or refuses something and says `again`, or else returns the gate runs that should be running. */
  async step(): Promise<PlannedGateRun[] | 'again'> {
    const { broker, project } = this.#repository;
    const branch = branchOf(broker, project, this.#name);
    const landings = queueOf(broker, project, this.#name);
    if (landings.length === 0) {
      this.chain.clear();
      this.#failedUpdates.clear();
      return [];
    }
    if (!branch.tip || branch.drifted) return this.#sweep(landings).then(() => 'again');
    if (branch.paused) return (await this.#sweepChanged(branch)) ? 'again' : [];

    await this.chain.rebuild(branch.tip, landings, chainLength(projectFor(broker, project, this.#name).gate));
    const stuck = this.chain.parked.find(({ atHead }) => atHead);
    if (stuck?.refusal) return this.#refuse(stuck.landing, stuck.refusal).then(() => 'again');
    const widened = this.chain.links.filter((link) => this.#changesUnknownPath(link));
    if (widened.length > 0) return this.#widen(widened).then(() => 'again');
    return this.#follow(branch);
  }

  assess(): AssessedLink[] {
    const { broker, project } = this.#repository;
    const plannedRuns = planChainRuns(projectFor(broker, project, this.#name), this.chain.links);
    return this.chain.links.map((link, index) => {
      const planned = plannedRuns[index] as PlannedGateRun;
      const gateResult = gateResultOf(broker, planned, link.landing.queuedSeq);
      const waived = gateResult.state !== 'green' && decisionById(broker, link.landing.decision).waiveGate;
      return { link, planned, gateResult, result: waived ? 'waived' : gateResult.state };
    });
  }

  /** Marks each landing with the nearest run that includes it. */
  showProgress(): void {
    const runs = new Map<LandingId, GateRunId>();
    let nearest: GateRunId | undefined;
    for (const { link, result, gateResult } of this.assess().reverse()) {
      if (result === 'running') nearest = gateResult.run?.id;
      if (nearest) runs.set(link.landing.id, nearest);
    }
    showGating(this.#repository.broker, this.#repository.project, this.#name, runs);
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
    const known =
      this.#checked?.business === business && this.#checked.epoch === epoch ? this.#checked.news : undefined;
    const changed = [...news.keys()].filter((id) => known?.get(id) !== news.get(id));
    if (changed.length > 0) await this.#sweep(changed.map((id) => landingById(broker, id)));
    this.#checked = { business, epoch, news };
    return changed.length > 0;
  }

  /** A merge can carry an edit into a file that the tip has moved, where other rules may apply. */
  async #widen(links: Link[]): Promise<void> {
    await this.#repository.withLock((lock) => {
      for (const { landing, paths } of links) addPaths(lock, landing.candidate, paths);
    });
    await this.#sweep(links.map(({ landing }) => landing));
  }

  async #follow(branch: Branch): Promise<PlannedGateRun[] | 'again'> {
    const assessed = this.assess();
    const { gate } = projectFor(this.#repository.broker, branch.project, branch.branch);
    const plan = planChain(
      assessed.map(({ result }) => result),
      gate,
    );
    if (plan.land > 0) return this.#land(this.chain.links.slice(0, plan.land)).then(() => 'again');
    if (await this.#sweepChanged(branch)) return 'again';
    const blamed = plan.blame === null ? undefined : assessed[plan.blame];
    if (!blamed?.gateResult.run) return plan.test.flatMap((index) => assessed[index]?.planned ?? []);
    const tipRun = await blame(this.#repository, branch, blamed.link, blamed.gateResult.run);
    return tipRun ? [tipRun] : 'again';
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
