import { HUMAN } from '../../protocol/ids.js';
import { partNotice } from '../../protocol/notice-hint.js';
import type { InboxItem, MessageView } from '../../protocol/operations/messages.js';
import { oneLine } from '../../protocol/plain-text.js';
import { maySeeId } from '../authority/belongings.js';
import { maySee, projectsSeenBy } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import type { Decision } from '../decisions/decisions.js';
import { judgesOwnWork, mayApprove, resolverOf } from '../decisions/resolve-decision.js';
import type { Branch } from '../landing/branches.js';
import { branchDrifted } from '../landing/land-rules.js';
import { protectedBranches } from '../landing/protected-branches.js';
import { waitingNews } from '../messages/messages.js';
import { reviewStatus } from '../reviews/verdicts.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import { outageOf, projectUnavailable } from '../settings/outages.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { candidateById } from '../tasks/candidates.js';
import { openTasks } from '../tasks/open-tasks.js';
import { taskById } from '../tasks/tasks.js';
import { mirrorAlarms } from './mirror-view.js';
import { cautionOn } from './task-hindrances.js';
import { nextStep, stageOf, waitsOn } from './task-stage.js';

const SHOWN_MESSAGES = 200;
const SUMMARY_LENGTH = 300;

function item(kind: InboxItem['kind'], subject: string, summary: string, next: string, at: string | null): InboxItem {
  return { kind, subject, summary: oneLine(summary.slice(0, SUMMARY_LENGTH)), next, at };
}

function branchAlarms(branch: Branch): InboxItem[] {
  const { project, branch: name } = branch;
  const subject = `${project}:${name}`;
  if (branch.drifted) {
    const { message, next } = branchDrifted(branch);
    return [item('drift', subject, `branch-drifted: ${message}`, next, null)];
  }
  const next = `Land a fix, or once the cause is gone: landgate gate try ${project}`;
  return branch.redTip ? [item('red-tip', subject, `The tip of ${name} fails the gate by itself.`, next, null)] : [];
}

function outageAlarms(broker: Broker, project: string): InboxItem[] {
  const outage = outageOf(broker, project);
  if (!outage) return [];
  const { message, next } = projectUnavailable(project, outage.message);
  return [item('out-of-service', project, message, next, outage.since)];
}

export function alarms(broker: Broker, person: Instance): InboxItem[] {
  const branches = projectsSeenBy(broker.business, person).flatMap((name) =>
    protectedBranches(broker, projectNamed(broker, name)),
  );
  const problem = !person.projects && broker.businessProblem;
  const business = problem
    ? [item('business', 'business.json', `The last good settings are in force. ${problem.message}`, problem.next, null)]
    : [];
  return [
    ...Object.keys(broker.business.file.projects)
      .filter((project) => maySee(person, project))
      .flatMap((project) => outageAlarms(broker, project)),
    ...branches.flatMap(branchAlarms).sort((a, b) => a.kind.localeCompare(b.kind)),
    ...business,
    ...mirrorAlarms(broker, person),
  ];
}

/** People also get a decision whose arbiter has no token, since nobody else would answer it. */
function isFor(broker: Broker, caller: Instance, decision: Decision): boolean {
  const resolver = resolverOf(broker, decision);
  if (resolver !== HUMAN && isInUse(broker, instanceNamed(broker.business, resolver))) return resolver === caller.name;
  return caller.person && mayApprove(broker, caller, decision) && !judgesOwnWork(broker, caller, decision);
}

/** A merge decision stays open while its task is held or sent back, but a person then has nothing to decide. */
function isSetAside(broker: Broker, caller: Instance, { task: id, candidate }: Decision): boolean {
  if (!id || !candidate) return false;
  const task = taskById(broker, id);
  return !!task.held || (caller.person && reviewStatus(broker, task, candidate).objections.length > 0);
}

function decisionsFor(broker: Broker, caller: Instance): InboxItem[] {
  return broker
    .all<Decision>("SELECT * FROM decisions WHERE state = 'open' AND NOT untold ORDER BY seq")
    .filter(({ task }) => !task || broker.business.projects.has(taskById(broker, task).project))
    .filter((decision) => maySeeId(broker, caller, decision.id) && isFor(broker, caller, decision))
    .filter((decision) => !isSetAside(broker, caller, decision))
    .map(({ id, action, target, task, candidate, raisedBy, question, raisedAt }) => {
      const summary =
        task && candidate
          ? `Land ${candidate}: ${taskById(broker, task).title}`
          : `${raisedBy} asks for ${action} on ${target}: ${question}`;
      const resolve = `Read it with landgate decision show ${id}, then: landgate decision resolve ${id} CHOICE`;
      const step = candidate && caller.person ? `landgate approve ${target}` : resolve;
      const caution = candidate && cautionOn(broker, candidateById(broker, candidate));
      return item('decision', id, summary, caution ? `${caution} To decide all the same: ${step}` : step, raisedAt);
    });
}

function tasksFor(broker: Broker, caller: Instance): InboxItem[] {
  return openTasks(broker).flatMap((task) => {
    if (!maySee(caller, task.project)) return [];
    const stage = stageOf(broker, task);
    if (stage.stage === 'decision' || stage.indirect || !waitsOn(stage, caller)) return [];
    const review = stage.stage === 'review' && task.candidate;
    return item(review ? 'review' : 'task', review || task.id, task.title, nextStep(stage, caller), task.openedAt);
  });
}

/** For an agent, the step that a notice ends with goes into `next`, where MCP names the tools for it. */
function messageItem(caller: Instance, message: MessageView): InboxItem {
  const { id, from, body, at } = message;
  const [news, step] = caller.person ? [body, ''] : partNotice(message);
  const ack = `landgate message ack ${id}`;
  const next = step ? `${step.replace(/\.$/, '')}. Then: ${ack}` : ack;
  return item('message', id, `${from}: ${news}`.trimEnd(), next, at);
}

/** Everything that waits on the caller, most urgent first. */
export function inboxOf(broker: Broker, caller: Instance): InboxItem[] {
  const messages = waitingNews(broker, caller.name, SHOWN_MESSAGES).map((message) => messageItem(caller, message));
  return [
    ...(caller.person ? alarms(broker, caller) : []),
    ...decisionsFor(broker, caller),
    ...tasksFor(broker, caller),
    ...messages,
  ];
}
