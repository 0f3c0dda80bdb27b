import { failedPart } from '../../protocol/failed-part.js';
import { HUMAN, taskOf } from '../../protocol/ids.js';
import { shellWord } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { gateRunById, hasFailed } from '../gates/gate-history.js';
import type { GateRun } from '../gates/gate-runs.js';
import { tipIsMendedFor } from '../gates/mended-tip.js';
import { branchOf } from '../landing/branches.js';
import { branchDrifted } from '../landing/land-rules.js';
import { exemptionsFrom, pausesOf } from '../landing/pause-branch.js';
import { quoted } from '../messages/quoted.js';
import { outageOf, projectUnavailable } from '../settings/outages.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import { howToMend, originOf } from '../tasks/origins.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { at, atAssignee, because, saying, type Stage } from './stage.js';

/** Something wrong with a round that its author must mend. */
interface Fault {
  reason: string;
  step: string;
}

/** Who last did this to the task or branch, and the reason that they gave. */
export function latestAct(broker: Broker, kind: string, subject: string): { actor: string; reason: string | null } {
  const sql = `SELECT actor, body ->> 'reason' AS reason FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind = ? ORDER BY event_subjects.seq DESC LIMIT 1`;
  return broker.one(sql, subject, kind) ?? { actor: 'Someone', reason: null };
}

export function gateFailure(run: GateRun): string {
  const how = run.state === 'timeout' ? 'ran out of time' : 'failed';
  return `The gate ${how} at ${failedPart(run)} (landgate gate log ${run.id}).`;
}

/** The round's base, or its merge, is known not to land. */
export function obstacleOf(broker: Broker, { into }: Task, candidate: Candidate): Fault | undefined {
  const { id, stackedOn, obstacleCode, obstacle } = candidate;
  if (stackedOn && taskById(broker, taskOf(stackedOn)).state === 'closed') {
    return {
      reason: `${id} is built on ${taskOf(stackedOn)}, which was closed.`,
      step: `To leave that change out: landgate restack. To bring it onto ${into} too: landgate submit`,
    };
  }
  if (!obstacleCode || !obstacle) return undefined;
  if (obstacleCode === 'base-not-landed') return { reason: obstacle, step: 'Move it: landgate restack' };
  return { reason: obstacle, step: new Refusal(obstacleCode, obstacle).next };
}

/** What anyone who decides on the round must know first. */
export function cautionOn(broker: Broker, candidate: Candidate): string | undefined {
  const run = candidate.gateRun && gateRunById(broker, candidate.gateRun);
  const obstacle = obstacleOf(broker, taskById(broker, candidate.task), candidate);
  return obstacle?.reason ?? (run && hasFailed(run) ? gateFailure(run) : undefined);
}

/** What the round's own gate run, or the lack of one, means to those who judge it. */
function gateNews(broker: Broker, run: GateRun | null, { earlyRunWaits }: Candidate): string | undefined {
  if (!run) return earlyRunWaits ?? undefined;
  if (run.state === 'unavailable') return `The gate could not be run (landgate gate show ${run.id}).`;
  if (!hasFailed(run)) return undefined;
  if (!run.tipRed) return gateFailure(run);
  if (tipIsMendedFor(broker, run.id)) return undefined;
  return `${gateFailure(run)} The tip of ${run.branch} fails that step by itself.`;
}

/** A round that is known not to land waits on its author, whoever else has been asked to judge it. */
export function withFaults(broker: Broker, task: Task, candidate: Candidate, stage: Stage): Stage {
  const isJudged = ['review', 'raise', 'decision'].includes(stage.stage);
  const obstacle = obstacleOf(broker, task, candidate);
  const run = candidate.gateRun && gateRunById(broker, candidate.gateRun);
  const news = gateNews(broker, run, candidate);
  if (stage.stage === 'changes') return because(obstacle?.reason ?? (run ? news : undefined), stage);
  if (!isJudged) return stage;
  if (obstacle) return because(obstacle.reason, atAssignee(broker, task, 'refused', obstacle.step));
  if (!run || !hasFailed(run) || run.tipRed || candidate.retryAsked) return because(news, stage);
  // A retry needs the review rules met.
  const again = stage.stage === 'review' ? 'landgate gate try' : 'landgate retry';
  const step = `Mend it and submit again. If the change is not at fault: ${again} ${task.id}`;
  return because(news, atAssignee(broker, task, 'refused', step));
}

/** A revert, backport or merge that the service could not write waits for its assignee to mend it. */
export function withConflicts(broker: Broker, task: Task, stage: Stage): Stage {
  const origin = stage.stage === 'work' && originOf(broker, task.id);
  if (!origin) return stage;
  const [first, ...others] = origin.conflicts;
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  const reason = `The ${origin.kind} conflicts with ${task.into} in ${quoted(String(first))}${more}.`;
  return because(reason, atAssignee(broker, task, 'work', howToMend(task.id)));
}

/** What stops every task of the project or branch. A task waits on a person for it once nothing else is left to do. */
export function withStoppages(broker: Broker, { id, project, into }: Task, stage: Stage): Stage {
  const onPeople = (step: string, indirect: boolean): Stage => ({ ...at(stage.stage, [HUMAN], step), indirect });
  const outage = outageOf(broker, project);
  if (outage) {
    const { message, next } = projectUnavailable(project, outage.message);
    return because(message, onPeople(next, true));
  }
  const branch = branchOf(broker, project, into);
  if (branch.drifted && stage.stage !== 'refused') {
    const { message, next } = branchDrifted(branch);
    return because(message, stage.stage === 'queue' ? onPeople(next, true) : stage);
  }
  const pause = pausesOf(broker, project, into).find(
    (one) => !exemptionsFrom(broker, one, into).some(({ task }) => task === id),
  );
  if (!pause) return stage;
  const { pausedBy, pattern, reason } = pause;
  const resume = `To let it through: landgate branch exempt ${id} --reason TEXT. When work may land again: landgate branch resume ${project} ${shellWord(pattern)}`;
  return because(
    `${pausedBy} paused ${pattern}${saying(reason)}`,
    stage.stage === 'queue' ? onPeople(resume, false) : stage,
  );
}
