import { failedPart } from '../../protocol/failed-part.js';
import { type CandidateId, SERVICE } from '../../protocol/ids.js';
import type { RefusalBody } from '../../protocol/refusal.js';
import { type Branch, branchEvent, branchOf, saveBranch } from '../landing/branches.js';
import type { LandedMember } from '../landing/intents.js';
import type { Landing } from '../landing/landings.js';
import { notify } from '../messages/messages.js';
import { quotedFailure } from '../messages/quoted.js';
import { tellApprovers } from '../reviews/tell-approvers.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { advanceRefusedTasks } from '../tasks/advance-task.js';
import { candidateById, updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { gateRunById, hasFailed } from './gate-history.js';
import type { GateRun } from './gate-runs.js';

type FailedRound = GateRun & { candidate: CandidateId };

/** The runs of the plain steps on the commit alone that passed or failed, newest first. */
function runsOnTip(broker: Broker, { project, branch }: GateRun, commit: string): GateRun[] {
  const sql = `SELECT * FROM gate_runs INDEXED BY gate_runs_on_tips WHERE project = ? AND branch = ? AND "commit" = ?
    AND candidate IS NULL AND job IS NULL AND state IN ('green', 'red', 'timeout') ORDER BY endedSeq DESC`;
  return broker.all(sql, project, branch, commit);
}

/** A job is excused by any failure of its own on the tip. The plain steps are excused one by one. */
export function failAlike(one: GateRun, other: GateRun): boolean {
  return one.job === other.job && (one.job !== null || one.failedStep === other.failedStep);
}

/** The runs for which the branch is marked red: at most one for each job that the gate still has, and the plain steps. */
function redRunsOf(broker: Broker, { project, branch }: Pick<Branch, 'project' | 'branch'>): GateRun[] {
  const sql = `SELECT gate_runs.* FROM red_tip_runs CROSS JOIN gate_runs ON id = run WHERE project = ? AND branch = ?`;
  const gate = broker.business.projects.has(project) ? projectFor(broker, project, branch).gate : undefined;
  return broker
    .all<GateRun>(sql, project, branch)
    .filter(({ job }) => job === null || gate?.jobs?.some(({ name }) => name === job));
}

function forgetRedRuns(broker: Broker, runs: GateRun[]): void {
  for (const { id } of runs) broker.run('DELETE FROM red_tip_runs WHERE run = ?', id);
}

/** The run in which the commit, by itself, failed the step that `run` failed, unless it has passed that step since. */
function tipFailureLike(broker: Broker, run: GateRun, commit = run.base): GateRun | undefined {
  if (run.job !== null) return redRunsOf(broker, run).find(({ job }) => job === run.job);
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
export function tipIsSuspect(broker: Broker, branch: Branch, { task }: Landing, job: string | null): boolean {
  const others = `SELECT 1 FROM landings WHERE project = ? AND branch = ? AND endedSeq > ? AND task != ?
    AND refusal ->> 'code' IN ('gate-failed', 'gate-timeout') AND refusal ->> 'job' IS ?`;
  const before = 'SELECT 1 FROM landings CROSS JOIN gate_runs ON gate_runs.id = gateRun WHERE task = ? AND tipRed';
  return !!(
    branch.redTip ||
    broker.one(others, branch.project, branch.branch, branch.movedSeq, task, job) ||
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
    message: `The tip of ${run.branch} fails step ${failedPart(tipRun)} by itself (${tipRun.id}), so ${candidate} is not to blame for ${run.id}.`,
    next: 'Land a fix for the tip. The candidate is tried again when the tip is mended.',
  };
}

/** Takes back the blame from those that failed in the same step before the tip was known to be red. */
function excuseEarlierFailures(broker: Broker, branch: Branch, tipRun: GateRun): void {
  for (const run of failuresOnTip(broker, branch).filter((failed) => failAlike(failed, tipRun))) {
    const { id, task, refusal } = candidateById(broker, run.candidate);
    const words = excuse(broker, run, id, tipRun);
    if (refusal?.gateRun === run.id) updateCandidate(broker, id, { refusal: { ...refusal, ...words, tipRed: true } });
    const authors = authorsOf(broker, taskById(broker, task));
    notify(broker, authors, 'RESULT', `${words.message}\n${words.next}`, { task, candidate: id });
  }
}

function markTip(broker: Broker, run: GateRun, redTip: 0 | 1): void {
  const branch = saveBranch(broker, { ...branchOf(broker, run.project, run.branch), redTip });
  branchEvent(broker, redTip ? 'branch.red' : 'branch.green', SERVICE, branch, { run: run.id, step: run.failedStep });
}

/** For a failed run on what the tip now has. */
export function noteRedTip(broker: Broker, run: GateRun): void {
  const branch = branchOf(broker, run.project, run.branch);
  forgetRedRuns(
    broker,
    redRunsOf(broker, run).filter(({ job }) => job === run.job || !branch.redTip),
  );
  broker.run('INSERT OR IGNORE INTO red_tip_runs VALUES (?)', run.id);
  if (!branch.redTip) markTip(broker, run, 1);
}

/** A run on the tip itself says whether the tip is red. Greens clear that only once they have run all that had failed. */
export function noteTipResult(broker: Broker, run: GateRun): void {
  const branch = branchOf(broker, run.project, run.branch);
  if (branch.tip !== run.commit) return;
  if (hasFailed(run)) {
    noteRedTip(broker, run);
    excuseEarlierFailures(broker, branch, run);
  } else if (run.state === 'green' && branch.redTip) {
    const failed = runsOnTip(broker, run, run.commit).find(hasFailed);
    const leftOut = failed?.digest === run.digest && !run.stepNames.includes(String(failed.failedStep));
    if (leftOut && run.purpose === 'tip') return;
    forgetRedRuns(
      broker,
      redRunsOf(broker, run).filter(({ job }) => job === run.job),
    );
    if (redRunsOf(broker, run).length === 0) markTip(broker, run, 0);
    advanceRefusedTasks(broker, run.project);
  }
}

/** A move clears the mark of a branch that `was` red. It is put back while a job that failed has the same inputs. */
export function keepRedJobs(broker: Broker, was: Branch, members: LandedMember[]): void {
  if (!was.redTip) return;
  const mended = members.flatMap(({ jobRuns = [] }) => jobRuns.map((id) => gateRunById(broker, id).job));
  const isUnknown = members.length === 0 || members.some(({ waiverUsed }) => waiverUsed);
  forgetRedRuns(
    broker,
    redRunsOf(broker, was).filter(({ job }) => isUnknown || job === null || mended.includes(job)),
  );
  if (redRunsOf(broker, was).length > 0)
    saveBranch(broker, { ...branchOf(broker, was.project, was.branch), redTip: 1 });
}

export function tellEarlyFailure(broker: Broker, run: GateRun, candidate: CandidateId): void {
  const { task, submittedBy } = candidateById(broker, candidate);
  const { tip, redTip } = branchOf(broker, run.project, run.branch);
  const tipRun = redTip || (tip !== run.base && run.job === null) ? tipFailureLike(broker, run) : undefined;
  const { message, next } = tipRun
    ? excuse(broker, run, candidate, tipRun)
    : {
        message: `The early gate run ${run.id} of ${candidate} failed at ${failedPart(run)}.${quotedFailure(run.failureLines)}`,
        next: `Mend it and submit again. For the whole log: landgate gate log ${run.id}`,
      };
  notify(broker, [submittedBy], 'RESULT', `${message}\n${next}`, { task, candidate, code: 'gate-failed' });
  if (!tipRun) tellApprovers(broker, candidate, { code: 'gate-failed', message });
}
