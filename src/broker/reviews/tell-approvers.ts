import type { CandidateId } from '../../protocol/ids.js';
import type { RefusalBody } from '../../protocol/refusal.js';
import { latestMergeDecision } from '../decisions/live-decisions.js';
import { notify } from '../messages/messages.js';
import { quoted } from '../messages/quoted.js';
import type { Broker } from '../store/broker.js';
import { candidateById } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { latestVerdicts } from './verdicts.js';

function hasUnreadWord(broker: Broker, person: string, candidate: CandidateId): boolean {
  const sql = `SELECT 1 FROM messages WHERE recipient = ? AND ackedAt IS NULL
    AND about ->> 'whileCurrent' AND about ->> 'candidate' = ?`;
  return !!broker.one(sql, person, candidate);
}

/**
 * People who approved a round take it for done, so they hear when it fails its gate or conflicts. An assignee has the
 * task itself in the inbox.
 */
export function tellApprovers(
  broker: Broker,
  candidate: CandidateId,
  { code, message }: Pick<RefusalBody, 'code' | 'message'>,
): void {
  const { id: task, title, assignee } = taskById(broker, candidateById(broker, candidate).task);
  const decision = latestMergeDecision(broker, task, candidate);
  const approvers = latestVerdicts(broker, task)
    .filter((given) => given.verdict === 'approve' && given.candidate === candidate)
    .map(({ instance }) => instance);
  if (decision?.state === 'approved' && decision.resolvedBy) approvers.push(decision.resolvedBy);
  const people = approvers.filter(
    (name) =>
      broker.business.instances.get(name)?.person && name !== assignee && !hasUnreadWord(broker, name, candidate),
  );
  const body = `You approved ${candidate}, ${quoted(title)}, and it cannot land.\n${message}`;
  notify(broker, people, 'RESULT', body, { task, candidate, code, whileCurrent: true });
}
