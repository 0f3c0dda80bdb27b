import type { EventBody } from '../../protocol/events/events.js';
import type { DecisionId, GateRunId, LandingId } from '../../protocol/ids.js';
import type { LandingGrounds } from '../../protocol/operations/audit.js';
import { gateRunById } from '../gates/gate-history.js';
import { landingById } from '../landing/landings.js';
import { verdictsOf } from '../reviews/verdicts.js';
import type { Broker } from '../store/broker.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { verdictView } from '../views/verdict-view.js';

interface Answer {
  actor: string;
  waiveGate: string | null;
  ruleSetBy: string | null;
}

/** The approval of a decision, and any waiver that was added to it. */
function answersTo(broker: Broker, decision: DecisionId): Answer[] {
  const sql = `SELECT actor, body ->> 'waiveGate' AS waiveGate, body ->> '$.facts.setBy' AS ruleSetBy
    FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind IN ('decision.resolved', 'decision.waived') ORDER BY seq`;
  return broker.all(sql, decision);
}

function quarantinesExcusing(broker: Broker, run: GateRunId): LandingGrounds['quarantines'] {
  const sql = `SELECT run, test, setBy AS "by", reason FROM relied_quarantines JOIN quarantines ON seq = quarantine
    WHERE run = ? ORDER BY seq`;
  return broker.all(sql, run);
}

/** What a landing rested on when it moved its branch, whatever has become of those people and settings since. */
export function landingGrounds(broker: Broker, id: LandingId): LandingGrounds {
  const { task: taskId, candidate, decision, combined, endedSeq } = landingById(broker, id);
  const task = taskById(broker, taskId);
  const [body = ''] = broker.column<string>('SELECT body FROM events WHERE seq = ?', endedSeq);
  const landed: EventBody<'landing.landed'> = JSON.parse(body);
  const runs = [landed.run ?? [], landed.jobRuns ?? []].flat();
  const answers = answersTo(broker, decision);
  const waived = answers.findLast(({ waiveGate }) => waiveGate);
  // Format 1 has no waiverUsed, and no jobs.
  const used = landed.waiverUsed ?? runs.length === 0;
  return {
    landing: id,
    task: taskId,
    title: task.title,
    candidate,
    authors: authorsOf(broker, task),
    verdicts: verdictsOf(broker, taskId)
      .map(verdictView)
      .map(({ comments: _comments, ...verdict }) => verdict),
    approvedBy: landed.approvedBy,
    decision,
    resolvedBy: landed.resolvedBy,
    ruleSetBy: answers.find(({ ruleSetBy }) => ruleSetBy)?.ruleSetBy ?? null,
    gateRuns: runs.map((run) => {
      const { job, commit, steps, endedAt } = gateRunById(broker, run);
      return { run, job, commit, steps, endedAt };
    }),
    waiver: waived?.waiveGate ? { by: waived.actor, reason: waived.waiveGate, used } : null,
    quarantines: runs.flatMap((run) => quarantinesExcusing(broker, run)),
    combined,
    reconciledBy: landed.reconciledBy ?? null,
  };
}
