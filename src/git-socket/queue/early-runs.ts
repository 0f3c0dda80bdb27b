import { branchOf } from '../../broker/branches.js';
import { type Candidate, candidateById, updateCandidate } from '../../broker/candidates.js';
import { gateRunById } from '../../broker/gate-runs.js';
import { hasEnded, latestLanding } from '../../broker/landings.js';
import { projectNamed } from '../../broker/projects.js';
import { openTasks, type Task } from '../../broker/tasks.js';
import { gateDigest, runsEarly } from '../../gate/definition.js';
import { Refusal } from '../../protocol/refusal.js';
import { baseState } from '../base-state.js';
import type { Repository } from '../repository.js';
import { candidateTrial, isReviewed, lacksSecrets } from './candidate-trial.js';
import { findingOf, type PlannedTrial } from './trials.js';

/** Finds submitted candidates to gate in spare slots. Each gets one run for each definition of the gate. */
export class EarlyRuns {
  readonly #repository: Repository;
  /** For each candidate that could not be run, the circumstances in which that was found. */
  #passedOver = new Map<string, string>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async next(): Promise<PlannedTrial | undefined> {
    const { broker, project: name } = this.#repository;
    const { gate } = projectNamed(broker, name);
    if (!runsEarly(gate) || gate.steps.length === 0) return undefined;
    const digest = gateDigest(gate);
    const tasks = openTasks(broker, name);
    this.#passedOver = new Map([...this.#passedOver].filter(([id]) => tasks.some((task) => task.candidate === id)));

    for (const task of tasks) {
      const candidate = task.candidate && candidateById(broker, task.candidate);
      const { tip } = branchOf(broker, name, task.into);
      if (!candidate || !tip || !this.#isDue(candidate, digest)) continue;
      const circumstances = `${tip} ${digest} ${isReviewed(broker, task, candidate)}`;
      if (this.#passedOver.get(candidate.id) === circumstances) continue;
      this.#passedOver.set(candidate.id, circumstances);
      const trial = await this.#trialOf(task, candidate);
      if (!trial) continue;
      this.#passedOver.delete(candidate.id);
      return trial;
    }
    return undefined;
  }

  #isDue({ task, gateRun }: Candidate, digest: string): boolean {
    const { broker } = this.#repository;
    const landing = latestLanding(broker, task);
    if (landing && !hasEnded(landing)) return false;
    const run = gateRun && gateRunById(broker, gateRun);
    return !run || run.state === 'cancelled' || run.digest !== digest;
  }

  async #trialOf(task: Task, candidate: Candidate): Promise<PlannedTrial | undefined> {
    const { broker, project } = this.#repository;
    if ((await baseState(this.#repository, task, [])) !== 'landed') return undefined;
    const trial = await candidateTrial(this.#repository, task, candidate, 'early');
    if (trial instanceof Refusal || lacksSecrets(projectNamed(broker, project), trial)) return undefined;
    const { state, run } = findingOf(broker, trial, Infinity);
    if (state === 'untested') return trial;
    if (run) updateCandidate(broker, candidate.id, { gateRun: run.id });
    return undefined;
  }
}
