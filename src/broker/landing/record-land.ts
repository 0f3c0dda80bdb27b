import type { GateRunId } from '../../protocol/ids.js';
import { spendDecision } from '../decisions/change-decision.js';
import { decisionById } from '../decisions/decisions.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import { now } from '../store/broker.js';
import { updateCandidate } from '../tasks/candidates.js';
import { updateTask } from '../tasks/change-task.js';
import { taskById } from '../tasks/tasks.js';
import { branchOf } from './branches.js';
import type { LandedMember } from './intents.js';
import { type Landing, landingById, landingEvent } from './landings.js';
import type { Lock } from './lock.js';
import { closeIntent } from './open-intent.js';
import { moveTip } from './recorded-tips.js';

const runsOf = (members: LandedMember[]): GateRunId[] =>
  members.flatMap(({ gateRun, jobRuns = [] }) => (gateRun ? [gateRun, ...jobRuns] : jobRuns));

function recordMember(lock: Lock, member: LandedMember, reconciledBy: string | undefined): Landing {
  const { landing: id, commit, gateRun: run, jobRuns, waiverUsed } = member;
  const [gateRun = null] = runsOf([member]);
  const { broker } = lock;
  const queued = landingById(broker, id);
  const decision = decisionById(broker, queued.decision);
  const approvedBy = latestVerdicts(broker, queued.task)
    .filter(({ verdict, candidate }) => verdict === 'approve' && candidate === queued.candidate)
    .map(({ instance }) => instance);
  const grounds = {
    approvedBy,
    resolvedBy: decision.resolvedBy,
    run,
    jobRuns,
    waiveGate: decision.waiveGate,
    waiverUsed,
  };

  spendDecision(broker, decision);
  const body = { commit, ...grounds, reconciledBy, combined: queued.combined.length > 0 ? queued.combined : undefined };
  const endedSeq = landingEvent(broker, 'landing.landed', queued.lander, queued, body);
  const endedAt = now();
  const landing = broker.update<Landing>('landings', id, { state: 'landed', commit, gateRun, endedAt, endedSeq });
  updateTask(broker, taskById(broker, landing.task), { state: 'landed', commit, endedAt });
  updateCandidate(broker, landing.candidate, { refusal: null, ...(gateRun && { gateRun }) });
  return landing;
}

/** The one place that spends a merge decision: once the ref has moved, for the whole batch, in one transaction. */
export function recordLand(lock: Lock, members: LandedMember[], reconciledBy?: string): Landing[] {
  const { broker, project } = lock;
  return broker.atomically(() => {
    closeIntent(lock);
    return members.map((member, index) => {
      const landing = recordMember(lock, member, reconciledBy);
      // A commit inside a batch has had no gate run of its own, so it must not count as a tip that a branch may start at.
      const later = runsOf(members.slice(index + 1));
      if (!runsOf(members.slice(0, index + 1)).some((run) => later.includes(run)))
        moveTip(lock, branchOf(broker, project, landing.branch), member.commit, 'landed', Number(landing.endedSeq));
      return landing;
    });
  });
}
