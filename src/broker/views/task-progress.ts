import { MERGE } from '../../protocol/actions.js';
import { failedPart } from '../../protocol/failed-part.js';
import { HUMAN, SERVICE, shortCommit, type TaskId, taskOf } from '../../protocol/ids.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { maySee } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import { raiseCommand } from '../decisions/decision-refusals.js';
import { latestMergeDecision } from '../decisions/live-decisions.js';
import { resolverOf } from '../decisions/resolve-decision.js';
import { isBehind, pullOfTask } from '../forge/pull-requests.js';
import { gateRunById, hasFailed } from '../gates/gate-history.js';
import { tipIsMendedFor } from '../gates/mended-tip.js';
import { hasEnded, latestLanding } from '../landing/landings.js';
import { reviewStatus } from '../reviews/verdicts.js';
import { outlooksOf, whyNoRule } from '../rules/rule-outlook.js';
import type { Broker } from '../store/broker.js';
import { landerFor } from '../tasks/advance-task.js';
import { type Candidate, candidateById } from '../tasks/candidates.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { barred, reviewStage } from './review-stage.js';
import { at, atAssignee, because, saying, type Stage } from './stage.js';
import { gateFailure, latestAct, obstacleOf } from './task-hindrances.js';

interface Progress extends Stage {
  /** The open task that it is stacked on, if that is all that it waits for. */
  under?: TaskId;
}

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

function refusalStage(broker: Broker, task: Task, candidate: Candidate): Progress | undefined {
  const { refusal, retryAsked, stackedOn } = candidate;
  if (!refusal || retryAsked || NOT_THE_AUTHORS.includes(refusal.code)) return undefined;
  const { code, message, next } = refusal;
  const reason = `${code}: ${message}`;
  if (code === 'base-not-landed') {
    const obstacle = obstacleOf(broker, task, candidate);
    if (obstacle) return because(`${code}: ${obstacle.reason}`, atAssignee(broker, task, 'refused', obstacle.step));
    const base = stackedOn && taskById(broker, taskOf(stackedOn));
    const under = base?.state === 'open' ? base.id : undefined;
    if (!refusal.baseReplaced) return { ...because(reason, at('land', [SERVICE], next)), under };
  }
  if (refusal.tipRed || code === 'branch-drifted') return because(reason, at('refused', [HUMAN], next));
  const orRetry = `${next} To try the same round again: landgate retry ${task.id}`;
  return because(
    reason,
    THE_OPERATORS.includes(code) ? at('refused', [HUMAN], orRetry) : atAssignee(broker, task, 'refused', orRetry),
  );
}

function landingStage(broker: Broker, task: Task, candidate: Candidate): Progress {
  const { id } = task;
  const decision = latestMergeDecision(broker, id, candidate.id);
  if (decision?.state === 'open' && decision.untold)
    return at('decision', [SERVICE], `A rule approves it if its checks pass: landgate explain ${id}`);
  if (decision?.state === 'open') {
    const step = `Read it with landgate decision show ${decision.id}, then: landgate decision resolve ${decision.id} yes (or no)`;
    const resolver = resolverOf(broker, decision);
    const arbiter = broker.business.instances.get(resolver);
    const isAbsent = resolver !== HUMAN && !(arbiter && isInUse(broker, arbiter));
    const stage = at('decision', isAbsent ? [resolver, HUMAN] : [resolver], step, `landgate approve ${id}`);
    const outlooks = outlooksOf(broker, task);
    const declined = outlooks.length > 0 && outlooks.every(({ misses }) => misses.length > 0);
    const waiting = because(isAbsent ? `${resolver} has no token.` : undefined, {
      ...stage,
      excused: barred(broker, task),
    });
    return because(declined ? whyNoRule(outlooks) : undefined, waiting);
  }
  if (decision?.state === 'approved') {
    const holder = broker.business.instances.get(decision.raisedBy);
    if (!holder?.crossRole.includes(MERGE) || !maySee(holder, task.project) || !isInUse(broker, holder)) {
      const step = `Restore its token and grant, or: landgate decision revoke ${decision.id} --reason TEXT`;
      return because(`${decision.raisedBy} holds ${decision.id} and cannot land.`, at('refused', [HUMAN], step));
    }
    return (
      refusalStage(broker, task, candidate) ??
      at('land', [decision.raisedBy], `landgate land ${id} --decision ${decision.id}`)
    );
  }
  if (decision && decision.state !== 'void' && !candidate.retryAsked) {
    const why = `${decision.revokedBy ?? decision.resolvedBy} ${decision.state} ${decision.id}${saying(decision.reason)}`;
    const step = `Submit a new round, close the task, or ask again: landgate retry ${id}`;
    return because(why, atAssignee(broker, task, 'refused', step));
  }
  const run = candidate.gateRun && gateRunById(broker, candidate.gateRun);
  const isExcused = !!run?.tipRed && tipIsMendedFor(broker, run.id);
  if (run && hasFailed(run) && !isExcused && !candidate.retryAsked) {
    const ofTip = `The tip of ${task.into} fails ${failedPart(run)} by itself.`;
    if (run.tipRed) return because(ofTip, at('refused', [HUMAN], 'Land a fix for it.'));
    const step = `Mend it and submit again, or: landgate retry ${id}`;
    return because(gateFailure(run), atAssignee(broker, task, 'refused', step));
  }
  const lander = landerFor(broker, candidate);
  const raise = raiseCommand({ action: MERGE, target: id });
  return lander
    ? at('raise', [lander], raise)
    : at('raise', ['merge-gate', HUMAN], raise, `No merge-gate is in use. Make a token for one, or: ${raise}`);
}

function heldForPull(broker: Broker, { id, project, assignee }: Task): Stage {
  const pull = broker.business.projects.get(project)?.forge && pullOfTask(broker, id);
  if (!pull) return at('held', [HUMAN], `The forge is no longer followed. Close it, or: landgate task release ${id}`);
  if (!pull.draft && isBehind(pull)) return at('held', [SERVICE], 'The service takes it once the forge gives it.');
  return at('held', [assignee ?? HUMAN], 'Go on at the forge.');
}

/** How far the task has come by its reviews, decisions and landings. A built-in merge-gate acts on this. */
export function progressOf(broker: Broker, task: Task): Progress {
  const { id, commit } = task;
  if (task.state !== 'open')
    return at('done', [], commit ? `Nothing: it landed as ${shortCommit(commit)}.` : 'Nothing: it was closed.');
  if (task.held) {
    const { actor, reason } = latestAct(broker, 'task.held', id);
    if (actor === SERVICE) return because(reason ?? undefined, heldForPull(broker, task));
    const held = at('held', ['pm', HUMAN], `When it may land: landgate task release ${id}`);
    return because(`${actor} put ${id} on hold${saying(reason)}`, { ...held, byRole: true });
  }
  if (!task.candidate && !task.assignee) {
    const hasPm = [...broker.business.instances.values()].some((one) => one.role.name === 'pm' && isInUse(broker, one));
    return { ...at('work', hasPm ? ['pm'] : ['pm', HUMAN], `landgate task reassign ${id} INSTANCE`), byRole: true };
  }
  if (!task.candidate) return atAssignee(broker, task, 'work', `Do the work, then: landgate submit --task ${id}`);
  const landing = latestLanding(broker, id);
  if (landing?.candidate === task.candidate && !hasEnded(landing))
    return at('queue', [SERVICE], `It is in the queue as ${landing.id}.`);
  const candidate = candidateById(broker, task.candidate);
  const status = reviewStatus(broker, task, candidate.id);
  return status.met ? landingStage(broker, task, candidate) : reviewStage(broker, task, candidate, status);
}
