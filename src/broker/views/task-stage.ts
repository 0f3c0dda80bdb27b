import { MERGE } from '../../protocol/actions.js';
import { HUMAN, SERVICE, shortCommit } from '../../protocol/ids.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import type { TaskSummary } from '../../protocol/views.js';
import { isNamedIn } from '../authority/is-named-in.js';
import { isInUse } from '../authority/tokens.js';
import { latestMergeDecision } from '../decisions/decisions.js';
import { raiseCommand } from '../decisions/decision-refusals.js';
import { resolverOf } from '../decisions/resolve-decision.js';
import { gateRunById, hasFailed } from '../gates/gate-runs.js';
import { branchOf } from '../landing/branches.js';
import { hasEnded, latestLanding } from '../landing/landings.js';
import { awaitedReviewers } from '../reviews/review-requests.js';
import { countsFor, isOwnWork } from '../reviews/review-rules.js';
import { type ReviewStatus, reviewStatus } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { landerFor } from '../tasks/advance-task.js';
import { type Candidate, candidateById } from '../tasks/candidates.js';
import { authorsOf, type Task } from '../tasks/tasks.js';

export interface Stage {
  stage: TaskSummary['stage'];
  waitingOn: string[];
  /** What those it waits on should do; or, where it waits on nobody, how it stands. */
  step: string;
  /** What a person does, where that differs. */
  personStep?: string;
  /** Instances that `waitingOn` seems to name, but that have had their say or may have none. */
  excused?: string[];
}

const at = (stage: Stage['stage'], waitingOn: string[], step: string, personStep?: string): Stage => ({
  stage,
  waitingOn,
  step,
  personStep,
});

/** Refusals that end by themselves, or that a new decision mends: the author has nothing to do. */
const NOT_THE_AUTHORS: RefusalCode[] = [
  'review-changes',
  'review-missing',
  'task-held',
  'self-approval',
  'person-required',
];

/** Refusals whose cause lies in the machine or its settings. */
const THE_OPERATORS: RefusalCode[] = [
  'gate-unavailable',
  'signing-failed',
  'disk-full',
  'ref-update-failed',
  'merge-failed',
];

/** A stage that waits on the assignee, and also on people when nobody can act as that instance. */
function atAssignee(broker: Broker, { id, assignee }: Task, stage: Stage['stage'], step: string): Stage {
  if (!assignee) return at(stage, [HUMAN], step);
  const instance = broker.business.instances.get(assignee);
  if (instance && isInUse(broker, instance)) return at(stage, [assignee], step);
  return at(
    stage,
    [assignee, HUMAN],
    step,
    `${assignee} has no token. Make one, or: landgate task reassign ${id} INSTANCE`,
  );
}

function isPerson(broker: Broker, name: string): boolean {
  return broker.business.instances.get(name)?.person === true;
}

/** The authors who may not judge the task. */
function barred(broker: Broker, task: Task): string[] {
  const [authors, project] = [authorsOf(broker, task), projectNamed(broker, task.project)];
  return authors.filter((name) => isOwnWork({ name, person: isPerson(broker, name) }, authors, project));
}

function reviewStage(broker: Broker, task: Task, { id }: Candidate, status: ReviewStatus): Stage {
  const { approvals, objections, unmet } = status;
  const objection = objections.find(({ candidate }) => candidate === id);
  if (objection) {
    const step = `Make the changes that ${objection.instance} asked for (landgate task show ${task.id}), then: landgate submit`;
    return atAssignee(broker, task, 'changes', step);
  }
  const awaited = awaitedReviewers(broker, task);
  const isAwaited = (name: string): boolean => awaited.some((instance) => instance.name === name);
  const uncovered = unmet.filter(({ rule, lacking }) => awaited.filter((one) => countsFor(rule, one)).length < lacking);
  const stranded = objections.find(({ instance }) => !isAwaited(instance));
  const waitingOn = [
    ...awaited.map(({ name }) => name),
    ...uncovered.flatMap(({ rule }) => rule.from),
    ...(stranded || uncovered.length > 0 ? [HUMAN] : []),
  ];
  const step = `Read it with landgate review diff ${id}, then: landgate review approve ${id} (or: review changes)`;
  const personStep = stranded
    ? `${stranded.instance} cannot lift its request for changes. If it is met: landgate review dismiss ${task.id} ${stranded.instance} --reason TEXT`
    : `landgate approve ${task.id}`;
  // A person who has approved can still dismiss.
  const done = approvals.map(({ instance }) => instance).filter((name) => !stranded || !isPerson(broker, name));
  return { ...at('review', [...new Set(waitingOn)], step, personStep), excused: [...done, ...barred(broker, task)] };
}

function refusalStage(broker: Broker, task: Task, { refusal, retryAsked }: Candidate): Stage | undefined {
  if (!refusal || retryAsked || NOT_THE_AUTHORS.includes(refusal.code)) return undefined;
  const step = `${refusal.code}: ${refusal.message} ${refusal.next}`;
  if (refusal.code === 'base-not-landed' && !refusal.baseReplaced) return at('land', [SERVICE], step);
  if (refusal.tipRed || refusal.code === 'branch-drifted') return at('refused', [HUMAN], step);
  const orRetry = `${step} To try the same round again: landgate retry ${task.id}`;
  return THE_OPERATORS.includes(refusal.code)
    ? at('refused', [HUMAN], orRetry)
    : atAssignee(broker, task, 'refused', orRetry);
}

function landingStage(broker: Broker, task: Task, candidate: Candidate): Stage {
  const { id } = task;
  const decision = latestMergeDecision(broker, id, candidate.id);
  if (decision?.state === 'open') {
    const step = `Read it with landgate decision show ${decision.id}, then: landgate decision resolve ${decision.id} yes (or no)`;
    const stage = at('decision', [resolverOf(broker, decision)], step, `landgate approve ${id}`);
    return { ...stage, excused: barred(broker, task) };
  }
  if (decision?.state === 'approved') {
    const holder = broker.business.instances.get(decision.raisedBy);
    if (!holder?.crossRole.includes(MERGE) || !isInUse(broker, holder)) {
      const step = `${decision.raisedBy} holds ${decision.id} and cannot land. Restore its token and grant, or: landgate decision revoke ${decision.id} --reason TEXT`;
      return at('refused', [HUMAN], step);
    }
    return (
      refusalStage(broker, task, candidate) ??
      at('land', [decision.raisedBy], `landgate land ${id} --decision ${decision.id}`)
    );
  }
  if (decision && decision.state !== 'void' && !candidate.retryAsked) {
    const why = `${decision.revokedBy ?? decision.resolvedBy} ${decision.state} ${decision.id}${decision.reason ? `: ${decision.reason}` : '.'}`;
    return atAssignee(
      broker,
      task,
      'refused',
      `${why} Submit a new round, close the task, or ask again: landgate retry ${id}`,
    );
  }
  const run = candidate.gateRun && gateRunById(broker, candidate.gateRun);
  const isExcused = !!run && run.tipRed && !branchOf(broker, task.project, task.into).redTip;
  if (run && hasFailed(run) && !isExcused && !candidate.retryAsked) {
    if (run.tipRed)
      return at('refused', [HUMAN], `The tip of ${task.into} fails ${run.failedStep} by itself. Land a fix for it.`);
    const step = `The gate failed at ${run.failedStep} (landgate gate log ${run.id}). Mend it and submit again, or: landgate retry ${id}`;
    return atAssignee(broker, task, 'refused', step);
  }
  const lander = landerFor(broker, candidate);
  const raise = raiseCommand({ action: MERGE, target: id });
  return lander
    ? at('raise', [lander], raise)
    : at('raise', ['merge-gate', HUMAN], raise, `No merge-gate is in use. Make a token for one, or: ${raise}`);
}

export function stageOf(broker: Broker, task: Task): Stage {
  const { id, commit } = task;
  if (task.state !== 'open')
    return at('done', [], commit ? `Nothing: it landed as ${shortCommit(commit)}.` : 'Nothing: it was closed.');
  if (task.held) return at('held', ['pm', HUMAN], `When it may land: landgate task release ${id}`);
  if (!task.candidate && !task.assignee) {
    const hasPm = [...broker.business.instances.values()].some((one) => one.role.name === 'pm' && isInUse(broker, one));
    return at('work', hasPm ? ['pm'] : ['pm', HUMAN], `landgate task reassign ${id} INSTANCE`);
  }
  if (!task.candidate) return atAssignee(broker, task, 'work', `Do the work, then: landgate submit --task ${id}`);
  const landing = latestLanding(broker, id);
  if (landing?.candidate === task.candidate && !hasEnded(landing))
    return at('queue', [SERVICE], `It is in the queue as ${landing.id}.`);
  const candidate = candidateById(broker, task.candidate);
  const status = reviewStatus(broker, task, candidate.id);
  return status.met ? landingStage(broker, task, candidate) : reviewStage(broker, task, candidate, status);
}

export function waitsOn({ stage, waitingOn, excused }: Stage, instance: Instance): boolean {
  if (excused?.includes(instance.name)) return false;
  if (waitingOn.includes(instance.name) || (instance.person && waitingOn.includes(HUMAN))) return true;
  // Only these stages wait on a role. Elsewhere `coder` is the instance, not everyone of that role.
  return (stage === 'held' || (stage === 'work' && waitingOn.includes('pm'))) && isNamedIn(waitingOn, instance);
}

export function nextStep(stage: Stage, caller: Instance): string {
  if (waitsOn(stage, caller)) return (caller.person && stage.personStep) || stage.step;
  const others = stage.waitingOn.filter((name) => name !== SERVICE);
  return others.length > 0 ? `Wait for ${others.join(' or ')}.` : stage.step;
}
