import { requirePerson } from '../../broker/authority/classify.js';
import { bringsOutsideCode } from '../../broker/forge/upstream-commits.js';
import { gateRunsIn } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { protectedBranch, tipOf } from '../../broker/landing/protected-branches.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectFor, projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { roundNamed } from '../../broker/tasks/rounds.js';
import { authorsOf, taskById } from '../../broker/tasks/tasks.js';
import { treeOf } from '../../git/refs.js';
import { type CandidateId, type TaskId, taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { baseState } from '../landing/base-state.js';
import type { PlannedGateRun } from '../landing/clearance.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import {
  isReviewed,
  lacksSecrets,
  mayRewriteOutsideGate,
  planCandidateRuns,
  planGateRuns,
  type Round,
} from './plan-candidate-run.js';
import type { Queue } from './queue.js';

async function planTipRuns(
  { broker, gitDir, project: name }: Repository,
  named: string | undefined,
): Promise<PlannedGateRun[]> {
  const branch = named ?? projectNamed(broker, name).defaultBranch;
  const tip = tipOf(protectedBranch(broker, projectNamed(broker, name), branch));
  const subject = { branch, candidate: null, base: tip, commit: tip, tree: await treeOf(gitDir, tip) };
  return planGateRuns(gitDir, projectFor(broker, name, branch), { ...subject, purpose: 'try', reviewed: true });
}

/** The rounds that must land before this one can, lowest first. */
async function roundsUnder(repository: Repository, { task, candidate }: Round): Promise<Round[]> {
  const { id, stackedOn } = candidate;
  if (!stackedOn) return [];
  const state = await baseState(repository, { ...task, candidate: id }, []);
  if (state === 'landed') return [];
  if (state === 'replaced') {
    throw new Refusal('base-not-landed', `${id} is built on ${stackedOn}, which will not land as it was.`, {
      next: `Rebase the work onto ${task.into}, or onto the latest round of ${taskOf(stackedOn)}, and submit again.`,
      stackedOn,
      baseReplaced: true,
    });
  }
  const base = taskById(repository.broker, taskOf(stackedOn));
  const round = { task: base, candidate: latestRound(repository.broker, base) };
  return [...(await roundsUnder(repository, round)), round];
}

/** Why the gate run may not run this round's code before a review, if it may not. */
function whyReviewFirst(broker: Broker, caller: Instance, planned: PlannedGateRun[], round: Round): string | undefined {
  const { task, candidate } = round;
  const { id } = candidate;
  const project = projectFor(broker, task.project, task.into);
  if (isReviewed(broker, task, candidate)) return undefined;
  if (bringsOutsideCode(broker, task)) return `${id} brings code from the forge, and nobody has approved it.`;
  if (mayRewriteOutsideGate(broker, project, round)) return `${id} changes peoplePaths, and no person has approved it.`;
  if (lacksSecrets(project, planned)) return `The gate needs a secret, and nobody has approved ${id}.`;
  if (!caller.person && project.gate.sandbox === 'none' && !project.gate.early)
    return `The gate has no sandbox, and nobody has approved ${id}.`;
  return undefined;
}

async function planRoundRuns(
  repository: Repository,
  pins: Pins,
  caller: Instance,
  id: TaskId | CandidateId,
): Promise<PlannedGateRun[]> {
  const { broker } = repository;
  const candidate = roundNamed(broker, id);
  const task = taskById(broker, candidate.task);
  if (!caller.person && !authorsOf(broker, task).includes(caller.name)) {
    throw new Refusal('not-owner', `Only an author or a person can try the gate on ${task.id}.`, {
      next: 'Ask one of them.',
    });
  }
  const round = { task, candidate };
  const under = await roundsUnder(repository, round);
  const planned = await planCandidateRuns(repository, pins, round, 'try', under);
  if (planned instanceof Refusal) throw planned;
  for (const each of [...under, round]) {
    const why = whyReviewFirst(broker, caller, planned, each);
    if (why) throw new Refusal('review-missing', why, { next: 'Try again once it is approved.' });
  }
  return planned;
}

/** Asks for a run of each job, which lands nothing. Asking again while one is under way returns that one. */
export async function tryGate(
  repository: Repository,
  queue: Queue,
  caller: Instance,
  input: Input<'try_gate'>,
): Promise<GateRun[]> {
  const { broker, project } = repository;
  if (!input.candidate) requirePerson(caller, 'Trying the gate on a tip');
  const ask = async (): Promise<GateRun[]> => {
    const planned = await (input.candidate
      ? planRoundRuns(repository, queue.pins, caller, input.candidate)
      : planTipRuns(repository, input.branch));
    const live = [...gateRunsIn(broker, project, 'waiting'), ...gateRunsIn(broker, project, 'running')];
    return queue.ask(caller.name, planned, ({ candidate, branch, tree, digest }) =>
      live.find(
        (run) =>
          run.purpose === 'try' &&
          run.candidate === candidate &&
          run.branch === branch &&
          run.tree === tree &&
          run.digest === digest,
      ),
    );
  };
  // The step drops the pins of a try that was refused or is already under way.
  return queue.pins.keepingAll(ask).finally(() => queue.wake());
}
