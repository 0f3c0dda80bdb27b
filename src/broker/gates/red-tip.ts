import { type CandidateId, SERVICE } from '../../protocol/ids.js';
import type { RefusalBody } from '../../protocol/refusal.js';
import { type Branch, branchEvent, branchOf, saveBranch } from '../landing/branches.js';
import type { Landing } from '../landing/landings.js';
import { quotedFailure } from '../messages/quoted.js';
import { notify } from '../messages/messages.js';
import type { Broker } from '../store/broker.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { candidateById, updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { type GateRun, hasFailed } from './gate-runs.js';

type FailedRound = GateRun & { candidate: CandidateId };

/** The runs on the commit alone that passed or failed, newest first. */
function runsOnTip(broker: Broker, { project, branch }: GateRun, commit: string): GateRun[] {
  const sql = `SELECT * FROM gate_runs INDEXED BY gate_runs_on_tips WHERE project = ? AND branch = ? AND "commit" = ?
    AND candidate IS NULL AND state IN ('green', 'red', 'timeout') ORDER BY endedSeq DESC`;
  return broker.all(sql, project, branch, commit);
}

/** The run in which the commit, by itself, failed the step that `run` failed, unless it has passed that step since. */
function tipFailureLike(broker: Broker, run: GateRun, commit = run.base): GateRun | undefined {
  const latest = runsOnTip(broker, run, commit).find(({ steps }) => steps.some(({ name }) => name === run.failedStep));
  return latest?.failedStep === run.failedStep ? latest : undefined;
}

/** The open tasks' latest rounds that failed on the branch's present tip and are still taken to be at fault, newest first. */
export function failuresOnTip(broker: Broker, { project, branch, tip, movedSeq }: Branch): FailedRound[] {
  // A landing's run may have begun on an earlier tip, behind landings that have since made this one.
  const sql = `SELECT runs.* FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
    CROSS JOIN gate_runs AS runs ON runs.id = candidates.gateRun
    WHERE tasks.state = 'open' AND tasks.project = ? AND "into" = ? AND runs.state IN ('red', 'timeout') AND NOT tipRed
      AND (runs.base = ? OR EXISTS (SELECT 1 FROM landings WHERE task = tasks.id AND gateRun = runs.id AND endedSeq > ?))
    ORDER BY runs.endedSeq DESC`;
  return broker.all(sql, project, branch, tip, movedSeq);
}

/** Whether the tip must be tested before the landing is blamed: it is red, has failed another task, or failed this one before. */
export function tipIsSuspect(broker: Broker, branch: Branch, { task }: Landing): boolean {
  const others = `SELECT 1 FROM landings WHERE project = ? AND branch = ? AND endedSeq > ? AND task != ?
    AND refusal ->> 'code' IN ('gate-failed', 'gate-timeout')`;
  const before = 'SELECT 1 FROM landings CROSS JOIN gate_runs ON gate_runs.id = gateRun WHERE task = ? AND tipRed';
  return !!(
    branch.redTip ||
    broker.one(others, branch.project, branch.branch, branch.movedSeq, task) ||
    broker.one(before, task)
  );
}

/** Marks the failure as the tip's, and gives the words for that. */
export function excuse(
  broker: Broker,
  run: GateRun,
  candidate: CandidateId,
  tipRun: GateRun,
): Pick<RefusalBody, 'message' | 'next'> {
  broker.update<GateRun>('gate_runs', run.id, { tipRed: true });
  return {
    message: `The tip of ${run.branch} fails step ${run.failedStep} by itself (${tipRun.id}), so ${candidate} is not to blame for ${run.id}.`,
    next: 'Land a fix for the tip. The candidate is tried again when the tip is mended.',
  };
}

/** Takes back the blame from those that failed in the same step before the tip was known to be red. */
function excuseEarlierFailures(broker: Broker, branch: Branch, tipRun: GateRun): void {
  for (const run of failuresOnTip(broker, branch).filter(({ failedStep }) => failedStep === tipRun.failedStep)) {
    const { id, task, refusal } = candidateById(broker, run.candidate);
    const words = excuse(broker, run, id, tipRun);
    if (refusal?.gateRun === run.id) updateCandidate(broker, id, { refusal: { ...refusal, ...words, tipRed: true } });
    const authors = authorsOf(broker, taskById(broker, task));
    notify(broker, authors, 'RESULT', `${words.message}\n${words.next}`, { task, candidate: id });
  }
}

/** A run on the tip itself says whether the tip is red. A green one clears that only if it ran what had failed. */
export function noteTipResult(broker: Broker, run: GateRun): void {
  const branch = branchOf(broker, run.project, run.branch);
  if (branch.tip !== run.commit) return;
  const mark = (redTip: 0 | 1): void => {
    saveBranch(broker, { ...branch, redTip });
    branchEvent(broker, redTip ? 'branch.red' : 'branch.green', SERVICE, branch, { run: run.id, step: run.failedStep });
  };
  if (hasFailed(run)) {
    if (!branch.redTip) mark(1);
    excuseEarlierFailures(broker, branch, run);
  } else if (run.state === 'green' && branch.redTip) {
    const failed = runsOnTip(broker, run, run.commit).find(hasFailed);
    const leftOut = failed?.digest === run.digest && !run.stepNames.includes(String(failed.failedStep));
    if (leftOut && run.purpose === 'tip') return;
    mark(0);
    advanceRefusedTasks(broker, run.project);
  }
}

export function tellEarlyFailure(broker: Broker, run: GateRun, candidate: CandidateId): void {
  const { task, submittedBy } = candidateById(broker, candidate);
  const { tip, redTip } = branchOf(broker, run.project, run.branch);
  const tipRun = redTip || tip !== run.base ? tipFailureLike(broker, run) : undefined;
  const { message, next } = tipRun
    ? excuse(broker, run, candidate, tipRun)
    : {
        message: `The early gate run ${run.id} of ${candidate} failed at ${run.failedStep}.${quotedFailure(run.failureLines)}`,
        next: `Mend it and submit again. For the whole log: landgate gate log ${run.id}`,
      };
  notify(broker, [submittedBy], 'RESULT', `${message}\n${next}`, { task, candidate, code: 'gate-failed' });
}
