import { setTimeout as sleep } from 'node:timers/promises';
import { keepAsOwnRuns } from '../../broker/gates/candidate-runs.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { insertGateRun } from '../../broker/gates/record-gate-run.js';
import { queueOf } from '../../broker/landing/landings.js';
import { openIntent } from '../../broker/landing/open-intent.js';
import { branchesWithQueue } from '../../broker/landing/queue-progress.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import { projectFor, projectNamed } from '../../broker/settings/projects.js';
import { gateDigest } from '../../gate/definition.js';
import type { GateRunner } from '../../gate/gate-job.js';
import { type CommitId, SERVICE } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { TestChecks } from '../flags/test-checks.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { BranchQueue } from './branch-queue.js';
import { EarlyRuns } from './early-runs.js';
import { dropStale, isOfCurrentGate, runsForNewRounds, runsHere, schedule, type SlotRequest } from './schedule.js';
import { Slots } from './slots.js';

const RETRY_MS = 1000;
const SECOND_LOOK_MS = 2000;

/** A project's queue: one repeatable step over stored rows, run whenever the record says that something happened. */
export class Queue {
  readonly branches = new Map<string, BranchQueue>();
  readonly pins: Pins;
  readonly #repository: Repository;
  readonly #refresh: () => Promise<void>;
  readonly #slots: Slots;
  readonly #earlyRuns: EarlyRuns;
  readonly #testChecks: TestChecks;
  readonly #stopListening: () => void;
  /** The branches that have had a slot, least recently first. That breaks ties for the next one. */
  #served: string[] = [];
  #tries: SlotRequest[] = [];
  #early: SlotRequest[] = [];
  #secondLook: NodeJS.Timeout | undefined;
  #due = false;
  #hasMergesLeft = false;
  #closed = false;
  #stepping: Promise<void> | undefined;

  /** `refresh` brings the business file up to date. */
  constructor(repository: Repository, runner: GateRunner, refresh: () => Promise<void>) {
    this.#repository = repository;
    this.#refresh = refresh;
    this.#slots = new Slots(repository, runner, () => this.wake());
    this.pins = new Pins(repository);
    this.#earlyRuns = new EarlyRuns(repository, this.pins);
    this.#testChecks = new TestChecks(repository, this.pins);
    this.#stopListening = repository.broker.changes.listen(repository.project, () => this.wake());
  }

  wake(): void {
    this.#due = true;
    if (!this.#closed) this.#stepping ??= this.#stepWhileDue();
  }

  /**
   * Stores the runs that test one commit, apart from those for which a run is `known`. Each starts when its turn for a
   * slot comes, which for an early run is when no other wants it.
   */
  ask(actor: string, planned: PlannedGateRun[], known: (planned: PlannedGateRun) => GateRun | undefined): GateRun[] {
    const { broker, project } = this.#repository;
    const requests: SlotRequest[] = [];
    const stored = broker.atomically(() => {
      const runs = planned.map((each) => {
        const found = known(each);
        const run = found ?? insertGateRun(broker, actor, each);
        if (!found) requests.push({ planned: each, waiting: run });
        return run;
      });
      // The result of a stack may be its base's doing, so it is not kept as the candidate's own.
      const [first] = planned;
      if (first?.candidate && !first.stacked)
        keepAsOwnRuns(broker, first.candidate, gateDigest(projectFor(broker, project, first.branch).gate), runs);
      return runs;
    });
    for (const request of requests) (request.planned.purpose === 'try' ? this.#tries : this.#early).push(request);
    return stored;
  }

  /** Ends the gate runs. The landings stay queued for the next start. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#stopListening();
    await this.#stepping;
    await Promise.all([...this.branches.values()].map(({ chain }) => chain.regenerations.close()));
    await this.#slots.cancelAll().finally(() => {
      this.#slots.machine.leave();
      return this.pins.close();
    });
  }

  async #stepWhileDue(): Promise<void> {
    do {
      this.#due = false;
      await this.#step().catch(async (error: unknown) => {
        this.#repository.log.error({ err: error, project: this.#repository.project }, 'the queue step failed');
        // A write that failed has woken the queue too. Without the pause, a full disk would keep all else from running.
        await sleep(RETRY_MS);
        this.#due = true;
      });
    } while (this.#due && !this.#closed);
    this.#stepping = undefined;
  }

  async #step(): Promise<void> {
    const { broker, project } = this.#repository;
    const requests = new Map<string, SlotRequest[]>();
    const failures = new Map<string, unknown>();
    for (let again = true; again && !this.#closed; ) {
      again = false;
      await this.#refresh();
      this.#slots.recordEnds();
      // Its landings stay queued. The event that ends the outage wakes the queue.
      if (this.#repository.obstacle && broker.business.projects.has(project)) return;
      // Taking the lock settles it.
      if (openIntent(broker, project)) await this.#repository.withLock(() => {});
      if (!broker.business.projects.has(project)) return this.#abandon();
      this.#findBranches();
      for (const [name, branch] of this.branches) {
        if (failures.has(name)) continue;
        const plannedRuns = await branch.step(this.#hasMergesLeft).catch((error: unknown) => {
          if (this.#repository.obstacle) throw error;
          // The other branches go on, and so do the gate runs that this one has begun.
          failures.set(name, error);
          this.#due = true;
          return branch.running();
        });
        if (plannedRuns === 'again') again = true;
        else
          requests.set(
            name,
            plannedRuns.map((planned) => ({ planned })),
          );
      }
      this.#hasMergesLeft = false;
    }
    this.#hasMergesLeft = [...this.branches.values()].some(({ hasMergesLeft }) => hasMergesLeft);
    this.#due ||= this.#hasMergesLeft;
    const inTurn = [...this.branches.keys()].sort((a, b) => this.#served.indexOf(a) - this.#served.indexOf(b));
    if (this.#closed) return;
    await this.#fillSlots(inTurn.map((name) => requests.get(name) ?? []));
    if (failures.size > 0) throw [...failures.values()][0];
    clearTimeout(this.#secondLook);
    if ([...this.branches.values()].some(({ dependsOnTime }) => dependsOnTime))
      this.#secondLook = setTimeout(() => this.wake(), SECOND_LOOK_MS).unref();
    await this.pins.tidy(() => this.#commitsInUse());
  }

  #commitsInUse(): CommitId[] {
    const chains = [...this.branches.values()].map(({ chain }) => chain);
    const runs = [
      ...this.#slots.live.map(({ run }) => run),
      ...[...this.#tries, ...this.#early].map(({ planned }) => planned),
    ];
    return [
      ...[...chains.flatMap(({ links }) => links), ...runs].map(({ commit }) => commit),
      ...chains.flatMap(({ regenerations }) => regenerations.commitsInUse),
      ...this.#testChecks.commitsInUse,
    ];
  }

  async #fillSlots(requests: SlotRequest[][]): Promise<void> {
    const { broker, project: name } = this.#repository;
    const spared = await runsForNewRounds(this.#repository, this.#slots);
    if (this.#closed) return;
    const project = projectNamed(broker, name);
    // A run must test what its digest says, and the gate may have been reloaded since these were planned.
    const isCurrent = (planned: PlannedGateRun): boolean => isOfCurrentGate(projectNamed(broker, name), planned);
    if (!requests.flat().every(({ planned }) => isCurrent(planned))) return this.wake();

    this.#tries = dropStale(broker, project, this.#tries);
    const { started, spare } = schedule(broker, project, this.#slots, [this.#tries, ...requests], spared);
    this.#tries = this.#tries.filter((request) => !started.includes(request));
    for (const { planned } of started)
      this.#served = [...this.#served.filter((name) => name !== planned.branch), planned.branch];
    for (const queue of this.branches.values()) queue.showProgress();
    this.#early = dropStale(broker, project, this.#early);
    // Starting a run wakes the queue, so the next spare slot is filled by the next step.
    const isIdle = (): boolean => !this.#due && !this.#closed;
    const [check] = await this.#testChecks.advance(isIdle);
    if (spare === 0 || !isIdle()) return;
    const hasPlace = (request: SlotRequest): boolean => !runsHere(project, request) || this.#slots.machine.hasSpare();
    if (check && isCurrent(check) && hasPlace({ planned: check })) return this.#slots.start(check);
    const found = this.#early.length === 0 ? await this.#earlyRuns.next(isIdle) : undefined;
    if (this.#closed || found?.every(isCurrent) === false) return;
    if (found) {
      this.ask(SERVICE, found, (planned) =>
        planned.candidate ? gateResultOf(broker, planned, Infinity).run : undefined,
      );
    }
    const next = this.#early.findIndex(hasPlace);
    const [early] = next < 0 ? [] : this.#early.splice(next, 1);
    if (early) this.#slots.start(early.planned, early.waiting);
  }

  #findBranches(): void {
    for (const name of branchesWithQueue(this.#repository.broker, this.#repository.project))
      if (!this.branches.has(name)) this.branches.set(name, new BranchQueue(this.#repository, this.pins, name));
  }

  /** For a project that has left the business file. */
  async #abandon(): Promise<void> {
    const { broker, project } = this.#repository;
    await this.#slots.cancelAll();
    const landings = branchesWithQueue(broker, project).flatMap((branch) => queueOf(broker, project, branch));
    const refusal = new Refusal('not-protected', `${project} is no longer in business.json.`);
    for (const { id } of landings) await this.#repository.withLock((lock) => refuseLanding(lock, id, refusal));
  }
}
