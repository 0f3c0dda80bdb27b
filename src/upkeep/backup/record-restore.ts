import { lapseApprovals } from '../../broker/authority/lapse-approvals.js';
import { createToken, isInUse, revokeToken } from '../../broker/authority/tokens.js';
import type { Decision } from '../../broker/decisions/decisions.js';
import { voidDecision } from '../../broker/decisions/void-decision.js';
import { queueOf } from '../../broker/landing/landings.js';
import type { Lock } from '../../broker/landing/lock.js';
import { pauseBranches } from '../../broker/landing/pause-branch.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { refuseLanding } from '../../broker/landing/refuse-landing.js';
import { switchRules } from '../../broker/rules/stop-rules.js';
import { isPresentPerson } from '../../broker/settings/business.js';
import { projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { appendEvent } from '../../broker/store/trail.js';
import { updateCandidate } from '../../broker/tasks/candidates.js';
import { type DecisionId, SERVICE, type TokenId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { SinceBackup } from './since-backup.js';

const REASON = 'The home was restored from a backup, and what happened since is not known.';

/** Any unspent decision may have been spent or revoked since the backup, so each is voided. */
export function recordRestore(
  broker: Broker,
  takenAt: string,
  since: SinceBackup,
): { voided: DecisionId[]; revoked: TokenId[] } {
  return broker.atomically(() => {
    appendEvent(broker, 'home.restored', SERVICE, null, { takenAt, ids: since.known ? 'continued' : 'skipped' });
    const unspent = broker.all<Decision>("SELECT * FROM decisions WHERE state IN ('open', 'approved') ORDER BY seq");
    for (const decision of unspent) {
      voidDecision(broker, decision, 'decision-not-approved', REASON);
      if (decision.candidate) updateCandidate(broker, decision.candidate, { askedLander: null });
    }
    const revoked = broker.column<TokenId>(
      // An invitation may have been accepted since.
      'SELECT id FROM tokens WHERE revokedAt IS NULL AND (invitation OR hash IN (SELECT value FROM json_each(?))) ORDER BY seq',
      since.revokedHashes,
    );
    for (const id of revoked) revokeToken(broker, SERVICE, id);
    for (const instance of since.revokedInstances) lapseApprovals(broker, SERVICE, instance);
    // A rule may have been suspended since, or the work that it would take refused.
    if (broker.one('SELECT 1 FROM rules')) switchRules(broker, SERVICE, { on: false, reason: REASON });
    broker.run('DELETE FROM console_passes');
    return { voided: unspent.map(({ id }) => id), revoked };
  });
}

export interface Login {
  instance: string;
  token: string;
}

/**
 * Only a person makes tokens, and one who has changed tokens since the backup holds none that it knows. So the person
 * who is named gets a new one, and so does the first administrator if none of them has a token left.
 */
export function keepPersonIn(broker: Broker, named?: string): Login | null {
  const people = [...broker.business.instances.values()].filter(isPresentPerson);
  if (named === undefined && people.some((person) => person.admin && isInUse(broker, person))) return null;
  const holder = people.find(({ name, admin }) => (named === undefined ? admin : name === named));
  if (holder) return { instance: holder.name, token: createToken(broker, SERVICE, holder, { label: 'restore' }).token };
  throw new Refusal('invalid-request', `${named} is not a person in the backup.`, {
    next: `Name one of: ${people.map(({ name }) => name).join(', ')}`,
  });
}

/** Clones may hold landings that the backup lacks. A new one would fork the branch, so a person looks first. */
export function haltBranches(lock: Lock): { project: string; branch: string }[] {
  const { broker, project } = lock;
  const started = protectedBranches(broker, projectNamed(broker, project)).filter(({ tip }) => tip);
  return started.map((branch) => {
    for (const { id, decision } of queueOf(broker, project, branch.branch)) {
      refuseLanding(
        lock,
        id,
        new Refusal('decision-not-approved', `${decision} is void: ${REASON}`, { next: 'Raise again.' }),
      );
    }
    pauseBranches(lock, SERVICE, branch.branch, REASON);
    return { project, branch: branch.branch };
  });
}
