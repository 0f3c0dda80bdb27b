import { protectedBranch, tipOf } from '../../broker/branches.js';
import type { Instance } from '../../broker/business.js';
import { roundNamed } from '../../broker/candidates.js';
import { requirePerson } from '../../broker/classify.js';
import { type GateRun, runsIn } from '../../broker/gate-runs.js';
import { projectNamed } from '../../broker/projects.js';
import { authorsOf, taskById } from '../../broker/tasks.js';
import { bringsOutsideCode } from '../../broker/upstream-commits.js';
import { treeOf } from '../../git/refs.js';
import type { CandidateId, TaskId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository.js';
import { candidateTrial, lacksSecrets, mayRewriteOutsideGate } from './candidate-trial.js';
import type { Queue } from './queue.js';
import { type PlannedTrial, planTrial } from './trials.js';

async function tipTrial(
  { broker, gitDir, project: name }: Repository,
  named: string | undefined,
): Promise<PlannedTrial> {
  const branch = named ?? projectNamed(broker, name).defaultBranch;
  const tip = tipOf(protectedBranch(broker, projectNamed(broker, name), branch));
  const subject = { branch, candidate: null, base: tip, commit: tip, tree: await treeOf(gitDir, tip) };
  return planTrial(projectNamed(broker, name), { ...subject, purpose: 'try', reviewed: true });
}

async function roundTrial(repository: Repository, caller: Instance, id: TaskId | CandidateId): Promise<PlannedTrial> {
  const { broker } = repository;
  const candidate = roundNamed(broker, id);
  const task = taskById(broker, candidate.task);
  if (!caller.person && !authorsOf(broker, task).includes(caller.name)) {
    throw new Refusal('not-owner', `Only an author or a person can try the gate on ${task.id}.`, {
      next: 'Ask one of them.',
    });
  }
  const trial = await candidateTrial(repository, task, candidate, 'try');
  if (trial instanceof Refusal) throw trial;
  const project = projectNamed(broker, task.project);
  const next = 'Try again once it is approved.';
  if (!trial.reviewed && bringsOutsideCode(broker, task)) {
    throw new Refusal('review-missing', `${candidate.id} brings code from the forge, and nobody has approved it.`, {
      next,
    });
  }
  if (mayRewriteOutsideGate(broker, project, trial)) {
    throw new Refusal('review-missing', `${candidate.id} changes peoplePaths, and no person has approved it.`, {
      next,
    });
  }
  if (lacksSecrets(project, trial)) {
    throw new Refusal('review-missing', `The gate needs a secret, and nobody has approved ${candidate.id}.`, { next });
  }
  if (!trial.reviewed && !caller.person && project.gate.sandbox === 'none' && !project.gate.early) {
    throw new Refusal('review-missing', `The gate has no sandbox, and nobody has approved ${candidate.id}.`, { next });
  }
  return trial;
}

/** Asks for a run that lands nothing. Asking again while the first is under way returns the first. */
export async function tryGate(
  repository: Repository,
  queue: Queue,
  caller: Instance,
  input: Input<'try_gate'>,
): Promise<GateRun> {
  const { broker, project } = repository;
  if (!input.candidate) requirePerson(caller, 'Trying the gate on a tip');
  const trial = await (input.candidate
    ? roundTrial(repository, caller, input.candidate)
    : tipTrial(repository, input.branch));
  const underWay = [...runsIn(broker, project, 'waiting'), ...runsIn(broker, project, 'running')].find(
    (run) =>
      run.purpose === 'try' &&
      run.candidate === trial.candidate &&
      run.tree === trial.tree &&
      run.digest === trial.digest,
  );
  return underWay ?? queue.ask(caller.name, trial);
}
