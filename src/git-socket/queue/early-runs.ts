import { branchOf, protectedBranches } from '../../broker/branches.js';
import { type Candidate, candidateById, updateCandidate } from '../../broker/candidates.js';
import { type Project, projectNamed } from '../../broker/projects.js';
import { failuresOnTip } from '../../broker/red-tip.js';
import type { Task } from '../../broker/tasks.js';
import { bringsOutsideCode } from '../../broker/upstream-commits.js';
import { gateDigest, runsEarly } from '../../gate/definition.js';
import type { CandidateId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { baseState } from '../base-state.js';
import type { Repository } from '../repository.js';
import { tipTrialFor } from './blame.js';
import { candidateTrial, isReviewed, lacksSecrets, mayRewriteOutsideGate } from './candidate-trial.js';
import { findingOf, type PlannedTrial } from './trials.js';

/** The open tasks, outside the queue, whose latest round has no run that still says something about it. */
const DUE = `SELECT tasks.* FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
  CROSS JOIN branches ON branches.project = tasks.project AND branches.branch = "into"
  LEFT JOIN gate_runs AS runs ON runs.id = candidates.gateRun
  WHERE tasks.state = 'open' AND tasks.project = ? AND tip NOT NULL
    AND NOT EXISTS (SELECT 1 FROM landings WHERE task = tasks.id AND endedSeq IS NULL)
    AND (runs.id IS NULL OR runs.state = 'cancelled' OR digest != ? OR (tipRed AND NOT redTip))
  ORDER BY priority DESC, tasks.seq`;

/**
 * Finds work for spare slots. Each submitted candidate gets one run for each definition of the gate, and another once
 * a tip that failed it is mended.
 */
export class EarlyRuns {
  readonly #repository: Repository;
  /** For each candidate that could not be run, the circumstances in which that was found. */
  #passedOver = new Map<string, string>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async next(): Promise<PlannedTrial | undefined> {
    const project = projectNamed(this.#repository.broker, this.#repository.project);
    if (!runsEarly(project.gate) || project.gate.steps.length === 0) return undefined;
    return (await this.#suspectTip(project)) ?? this.#nextCandidate(project);
  }

  /** A red early run keeps its candidate out of the queue, so no landing would ever find out that the tip is red. */
  async #suspectTip(project: Project): Promise<PlannedTrial | undefined> {
    const { broker, gitDir } = this.#repository;
    const digest = gateDigest(project.gate);
    for (const branch of protectedBranches(broker, project)) {
      const [latest, ...earlier] = failuresOnTip(broker, branch).filter((run) => run.digest === digest);
      const alike = earlier.find(({ failedStep }) => failedStep === latest?.failedStep);
      if (!latest || !alike || !branch.tip) continue;
      const trial = await tipTrialFor(gitDir, latest, branch.tip);
      const since = Number(alike.endedSeq);
      if (findingOf(broker, trial, since, since).state === 'untested') return trial;
    }
    return undefined;
  }

  async #nextCandidate({ name, gate }: Project): Promise<PlannedTrial | undefined> {
    const { broker } = this.#repository;
    const digest = gateDigest(gate);
    const tasks = broker.all<Task & { candidate: CandidateId }>(DUE, name, digest);
    const due = new Set<string>(tasks.map((task) => task.candidate));
    this.#passedOver = new Map([...this.#passedOver].filter(([id]) => due.has(id)));

    for (const task of tasks) {
      const candidate = candidateById(broker, task.candidate);
      const circumstances = `${branchOf(broker, name, task.into).tip} ${digest} ${isReviewed(broker, task, candidate)}`;
      if (this.#passedOver.get(candidate.id) === circumstances) continue;
      this.#passedOver.set(candidate.id, circumstances);
      const trial = await this.#trialOf(task, candidate);
      if (!trial) continue;
      this.#passedOver.delete(candidate.id);
      return trial;
    }
    return undefined;
  }

  async #trialOf(task: Task, candidate: Candidate): Promise<PlannedTrial | undefined> {
    const { broker, project } = this.#repository;
    if (bringsOutsideCode(broker, task) && !isReviewed(broker, task, candidate)) return undefined;
    if ((await baseState(this.#repository, task, [])) !== 'landed') return undefined;
    const trial = await candidateTrial(this.#repository, task, candidate, 'early');
    if (trial instanceof Refusal || lacksSecrets(projectNamed(broker, project), trial)) return undefined;
    if (mayRewriteOutsideGate(broker, projectNamed(broker, project), trial)) return undefined;
    const { state, run } = findingOf(broker, trial, Infinity);
    if (state === 'untested') return trial;
    if (run) updateCandidate(broker, candidate.id, { gateRun: run.id });
    return undefined;
  }
}
