import type { GateRun } from '../../broker/gates/gate-runs.js';
import { endGateRun, insertGateRun, startGateRun } from '../../broker/gates/record-gate-run.js';
import { projectFor } from '../../broker/settings/projects.js';
import type { GateOutcome, GateRunner } from '../../gate/gate-job.js';
import { gateOfJob, jobNamed } from '../../gate/definition.js';
import { type GateRunId, SERVICE, taskOf } from '../../protocol/ids.js';
import type { PlannedGateRun } from '../landing/clearance.js';
import type { Repository } from '../repository/repository.js';
import { type MachineSeat, machineOf } from './machine-slots.js';

export interface LiveGateRun {
  run: GateRun;
  slot: number;
  controller: AbortController;
  finished: Promise<void>;
  outcome?: GateOutcome;
  /** Gives up its place on this machine, if it has one. */
  free?: () => void;
}

/** A project's gate runs that hold a slot. A run keeps it until its processes are gone and its end is recorded. */
export class Slots {
  readonly machine: MachineSeat;
  readonly #live = new Map<GateRunId, LiveGateRun>();
  readonly #repository: Repository;
  readonly #runner: GateRunner;
  readonly #onEnd: () => void;

  constructor(repository: Repository, runner: GateRunner, onEnd: () => void) {
    this.#repository = repository;
    this.#runner = runner;
    this.#onEnd = onEnd;
    this.machine = machineOf(repository.broker).join(onEnd);
  }

  get live(): LiveGateRun[] {
    return [...this.#live.values()];
  }

  /** `waiting` is the stored run of a gate run that was asked for before its turn. */
  start(planned: PlannedGateRun, waiting?: GateRun): void {
    const { broker, gitDir } = this.#repository;
    const { project, branch, base, commit, candidate, reviewed, purpose } = planned;
    const { gate: whole, lfsUrl } = projectFor(broker, project, branch);
    const gate = gateOfJob(whole, jobNamed(whole, planned.job));
    const job =
      planned.job === null ? undefined : { name: planned.job, inputs: planned.inputs ?? [], tree: planned.tree };
    const run = broker.atomically(() => {
      const stored = waiting ?? insertGateRun(broker, SERVICE, planned);
      startGateRun(broker, stored);
      return stored;
    });
    const taken = new Set(this.live.map((live) => live.slot));
    let slot = 0;
    while (taken.has(slot)) slot++;

    const steps = gate.steps.filter(({ name }) => planned.stepNames.includes(name));
    const keepsCaches = purpose === 'landing' || candidate === null;
    const place = { run: run.id, project, branch, gitDir, base, commit, task: candidate && taskOf(candidate), slot };
    const controller = new AbortController();
    const finished = this.#runner(
      { ...place, gate, job, lfsUrl, steps, reviewed, keepsCaches },
      controller.signal,
    ).then((outcome) => {
      live.outcome = outcome;
      this.#onEnd();
    });
    const free = gate.runner ? undefined : this.machine.take(controller, finished);
    const live: LiveGateRun = { run, slot, controller, finished, free };
    this.#live.set(run.id, live);
  }

  /** Part of the queue step, so that an end which cannot be stored now is stored by a later step. */
  recordEnds(): void {
    for (const { run, outcome, free } of this.live) {
      if (!outcome) continue;
      endGateRun(this.#repository.broker, run, outcome);
      this.#live.delete(run.id);
      free?.();
    }
  }

  async cancelAll(): Promise<void> {
    for (const { controller } of this.live) controller.abort();
    await Promise.all(this.live.map(({ finished }) => finished));
    this.recordEnds();
  }
}
