import type { CommitId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { exercise } from '../authority/authority.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export const SPEC_PATH = 'spec/north-star.md';

export type Spec = Output<'read_spec'>;

/** A person confirmed this version, or resolved the decision that landed it. */
export function isConfirmed(broker: Broker, project: string, commit: CommitId): boolean {
  const sql = `SELECT 1 FROM confirmed_specs WHERE project = ? AND "commit" = ? UNION ALL
    SELECT 1 FROM landings JOIN decisions ON decisions.id = landings.decision
    WHERE landings.project = ? AND landings."commit" = ? AND resolvedByPerson`;
  return !!broker.one(sql, project, commit, project, commit);
}

export function confirmSpec(broker: Broker, caller: Instance, input: Input<'confirm_spec'>, spec: Spec): Spec {
  const { project, spec_commit } = spec;
  return broker.atomically(() => {
    const { decision } = exercise(broker, caller, { action: 'prd.approve', target: project, decision: input.decision });
    if (!spec_commit) throw new Refusal('not-found', `${project} has no ${SPEC_PATH}.`, { next: 'Land one first.' });
    if (input.spec_commit !== spec_commit) {
      throw new Refusal('stale-spec', `The spec of ${project} is at ${spec_commit}.`, { spec_commit });
    }
    if (decision && decision.confirms !== spec_commit) {
      throw new Refusal('decision-mismatch', `The spec has changed since ${decision.id} was raised.`);
    }
    broker.run('INSERT OR IGNORE INTO confirmed_specs VALUES (?, ?)', project, spec_commit);
    appendEvent(broker, 'spec.confirmed', caller.name, project, { spec_commit });
    return { ...spec, confirmed: true };
  });
}
