import type { Input, Output } from '../../protocol/operations/operations.js';
import { untestedPaths } from '../../protocol/settings/gate-definition.js';
import { somePaths } from '../../protocol/some-paths.js';
import type { TaskSummary, TaskView } from '../../protocol/views.js';
import { projectsSeenBy } from '../authority/sight.js';
import { latestMergeDecision } from '../decisions/live-decisions.js';
import { refuserOf, standingRefusal } from '../decisions/override-refusal.js';
import { flagFieldsOf } from '../flags/flag-view.js';
import { pullLinkOf } from '../forge/pull-requests.js';
import { joinsUpstream } from '../forge/upstream-commits.js';
import { gateRunById } from '../gates/gate-history.js';
import { latestLanding } from '../landing/landings.js';
import { missingReview } from '../reviews/review-rules.js';
import { reviewStatus, verdictsOf } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { pathsOf } from '../tasks/candidates.js';
import { findTasks } from '../tasks/find-tasks.js';
import { originOf, tasksMadeFrom } from '../tasks/origins.js';
import { roundsOf } from '../tasks/rounds.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { openThreadsOf, threadView } from '../threads/threads.js';
import { candidateView } from './candidate-view.js';
import { gateRunView } from './gate-run-view.js';
import { landingView } from './landing-view.js';
import { nextStep, stageOf } from './task-stage.js';
import { verdictView } from './verdict-view.js';

export function taskSummary(broker: Broker, caller: Instance, task: Task): TaskSummary {
  const { id, project, title, state, candidate, branch, into, assignee, priority, held, openedAt, endedAt } = task;
  const stage = stageOf(broker, task);
  const progress = { state, stage: stage.stage, waitingOn: stage.waitingOn, next: nextStep(stage, caller) };
  return {
    task: id,
    project,
    title,
    ...progress,
    reason: stage.reason ?? null,
    candidate,
    branch,
    into,
    assignee,
    authors: authorsOf(broker, task),
    priority,
    held: !!held,
    openedAt,
    endedAt,
  };
}

function untestedOf(broker: Broker, { state, project, into, candidate }: Task): TaskView['untested'] {
  const { gate } = projectFor(broker, project, into);
  const paths =
    state === 'open' && candidate && gate.jobs?.length ? untestedPaths(gate, pathsOf(broker, candidate)) : [];
  return paths.length > 0 ? somePaths(paths) : null;
}

export function taskView(broker: Broker, caller: Instance, task: Task): TaskView {
  const { id, scope, note, closeReason, commit } = task;
  const rounds = roundsOf(broker, task);
  const round = rounds.at(-1);
  const status = round && broker.business.projects.has(task.project) ? reviewStatus(broker, task, round.id) : undefined;
  const inForce = status ? [...status.approvals, ...status.objections] : [];
  const no = task.state === 'open' && round && standingRefusal(broker, round.id, caller.name);
  const landing = latestLanding(broker, id);
  const run = (landing?.candidate === round?.id && landing?.gateRun) || round?.gateRun;
  return {
    ...flagFieldsOf(broker, round?.id),
    ...taskSummary(broker, caller, task),
    scope,
    note,
    closeReason,
    commit,
    origin: originOf(broker, id) ?? null,
    pullRequest: pullLinkOf(broker, id) ?? null,
    derived: tasksMadeFrom(broker, id),
    rounds: rounds.map((candidate) => candidateView(task, candidate)),
    landsAsMerge: !!round?.joins.length || joinsUpstream(broker, task),
    verdicts: inForce.map(verdictView),
    pastVerdicts: verdictsOf(broker, id)
      .filter(({ seq }) => !inForce.some((verdict) => verdict.seq === seq))
      .map(verdictView),
    threads: openThreadsOf(broker, id).map((thread) => threadView(broker, thread)),
    missingReviews: status?.unmet.map(missingReview) ?? [],
    decision: latestMergeDecision(broker, id, task.candidate)?.id ?? null,
    standingRefusal: no ? { decision: no.id, by: refuserOf(no), reason: no.reason } : null,
    landing: landing ? landingView(landing) : null,
    lastRefusal: round?.refusal ?? null,
    gate: run ? gateRunView(gateRunById(broker, run)) : null,
    untested: status ? untestedOf(broker, task) : null,
  };
}

export function listTasks(broker: Broker, caller: Instance, input: Input<'list_tasks'>): Output<'list_tasks'> {
  const projects = input.project ? [input.project] : projectsSeenBy(broker.business, caller);
  const { rows, cursor } = findTasks(broker, projects, input);
  return { tasks: rows.map((task) => taskSummary(broker, caller, task)), cursor };
}
