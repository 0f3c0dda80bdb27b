import { ACTIONS, MERGE } from '../../protocol/actions.js';
import { touches } from '../../protocol/globs.js';
import { type CandidateId, HUMAN, taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { normalizeTarget } from '../authority/authority.js';
import type { AimedAction } from '../authority/classify.js';
import { deliver } from '../messages/messages.js';
import { likelyRule } from '../rules/rule-outlook.js';
import { type Instance, peopleOf } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { latestRound, pathsOf, updateCandidate } from '../tasks/candidates.js';
import { openTaskById } from '../tasks/open-tasks.js';
import { requireLatest } from '../tasks/rounds.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { decisionEvent } from './change-decision.js';
import type { Decision } from './decisions.js';
import { decisionsOn, isLive, latestMergeDecision } from './live-decisions.js';
import { checkCitation, checkForm, futilityOf } from './raise-checks.js';
import { type MergeFacts, type Raise, routeRaise } from './route-raise.js';
import type { Spec } from './spec.js';

function mergeFactsOf(broker: Broker, task: Task): MergeFacts {
  const earlier = decisionsOn(broker, task.id).filter(({ action }) => action === MERGE);
  const stopped = earlier.findLast(({ state }) => state === 'refused' || state === 'revoked');
  const { peoplePaths } = projectNamed(broker, task.project);
  return {
    refusedBy: stopped?.revokedBy ?? stopped?.resolvedBy ?? undefined,
    touchesPeoplePaths: touches(pathsOf(broker, latestRound(broker, task).id), peoplePaths),
    wasPersonRequired: earlier.some(({ voidCode }) => voidCode === 'person-required'),
  };
}

/** What the record adds to the routing of an action that is aimed at this task. */
export function routingFacts(
  broker: Broker,
  aimed: AimedAction,
  task: Task | undefined,
): Pick<Raise, 'authors' | 'merge' | 'project'> {
  if (!task) return { authors: [], project: projectAimedAt(aimed) };
  const merge = aimed.action === MERGE ? mergeFactsOf(broker, task) : undefined;
  return { authors: authorsOf(broker, task), merge, project: task.project };
}

/** The open task that the target names. A candidate stands for its task while it is the latest round. */
export function taskAimedAt(broker: Broker, { action, target }: AimedAction): Task | undefined {
  if (!['TASK', 'CANDIDATE'].includes(ACTIONS[action].target)) return undefined;
  const task = openTaskById(broker, taskOf(target as CandidateId));
  if (target !== task.id) requireLatest(task, target as CandidateId);
  return task;
}

function projectAimedAt({ action, target }: AimedAction): string | undefined {
  return ACTIONS[action].target.startsWith('PROJECT') ? target.split(':')[0] : undefined;
}

/** The projects whose specs `raiseDecision` needs. */
export function specsNeededBy({ action, target, project }: Input<'raise_decision'>): string[] {
  return [project, action === 'prd.approve' ? target : undefined].filter((name) => name !== undefined);
}

export function tellRoute(broker: Broker, decision: Decision): void {
  const { id, action, target, question, route, raisedBy, task, candidate, commit } = decision;
  const body = `${id} asks for ${action} on ${candidate ?? target}${commit ? ` at ${commit}` : ''}: ${question}\nRead it with show_decision, and answer with resolve_decision.`;
  const about = { decision: id, task: task ?? undefined, candidate: candidate ?? undefined };
  for (const recipient of route === HUMAN ? peopleOf(broker.business) : [route]) {
    deliver(broker, { sender: raisedBy, recipient, class: 'REQUEST', body, about });
  }
}

export function raiseDecision(
  broker: Broker,
  raiser: Instance,
  input: Input<'raise_decision'>,
  specs: Spec[],
): Decision {
  const { action, question, options, recommendation, approvalChoice } = input;
  const specOf = (name: string | undefined): Spec | undefined => specs.find(({ project }) => project === name);
  const domain = checkForm(input);
  const aim = normalizeTarget({ action, target: input.target });
  const futility = futilityOf(raiser, aim, broker.business);
  if (futility) throw futility;
  const task = taskAimedAt(broker, aim);
  const cited = checkCitation(input, specOf(input.project), task?.project ?? projectAimedAt(aim));

  const candidate = task && action === MERGE ? latestRound(broker, task).id : null;
  const live = task && candidate && latestMergeDecision(broker, task.id, candidate);
  if (live && isLive(live)) {
    if (live.raisedBy === raiser.name) return live;
    throw new Refusal('decision-exists', `${live.raisedBy} has raised ${live.id} for ${candidate}.`, {
      decision: live.id,
    });
  }

  const target = task ? (ACTIONS[action].target === 'TASK' ? task : latestRound(broker, task)).id : aim.target;
  const facts = routingFacts(broker, aim, task);
  const raise = { action, target, raiser, domain, cited, ...facts, project: facts.project ?? input.project };
  const { to: route, rule: routeRule } = routeRaise(raise, broker.business);
  if (routeRule === 'messaging-lists') {
    throw new Refusal('decision-route-refused', `It would go to ${route}, to whom ${raiser.name} cannot write.`);
  }

  return broker.atomically(() => {
    const decision = broker.insert<Decision>('decisions', {
      action,
      target,
      question,
      options,
      recommendation,
      approvalChoice,
      domain,
      route,
      routeRule,
      candidate,
      project: input.project,
      specPath: input.spec_path,
      specCommit: input.spec_commit?.toLowerCase(),
      confirms: action === 'prd.approve' ? specOf(target)?.spec_commit : null,
      commit: input.commit,
      task: task?.id,
      raisedBy: raiser.name,
      raisedByRole: raiser.role.name,
      raisedAt: now(),
      untold: !!task && !!candidate && !!likelyRule(broker, task),
    });
    if (candidate) updateCandidate(broker, candidate, { retryAsked: 0, refusal: null });
    decisionEvent(broker, 'decision.raised', raiser.name, decision, {
      question,
      route,
      rule: routeRule,
      commit: input.commit,
    });
    if (!decision.untold) tellRoute(broker, decision);
    return decision;
  });
}
