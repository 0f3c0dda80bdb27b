import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { revokeAgentRuns } from '../agents/end-agent-run.js';
import { agentsOf, type Instance, instanceNamed } from '../settings/business.js';
import { editBusiness, type WrittenBusiness } from '../settings/business-file.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { exercise } from './authority.js';
import { lapseApprovals } from './lapse-approvals.js';
import { liveTokensMadeBy, liveTokensOf, revokeKeepingAdministrator } from './tokens.js';

type Written = WrittenBusiness['instances'];

/** Call it last in its transaction, so that a refused edit spends no decision. */
export function editInstances(broker: Broker, edit: (instances: Written, whole: WrittenBusiness) => void): void {
  // An edit of a file that is not in force would seem to succeed, and change nothing.
  if (broker.businessProblem) throw broker.businessProblem;
  editBusiness(broker.home, (written) => edit(written.instances, written));
}

export function writtenAs(instances: Written, name: string): Written[string] {
  return (Object.hasOwn(instances, name) ? instances[name] : undefined) ?? notFound('instance', name);
}

/** Branches, tasks and messages go by name, and rules name roles and instances alike. A new instance must inherit none of them. */
export function takenNames(broker: Broker): string[] {
  const { instances, roles } = broker.business;
  const former = broker.column<string>(
    'SELECT instance FROM tokens UNION SELECT recipient FROM messages WHERE ackedAt IS NULL',
  );
  return [SERVICE, ...instances.keys(), ...roles.keys(), ...former];
}

export function addInstance(broker: Broker, caller: Instance, { name, role, decision }: Input<'add_instance'>): void {
  broker.atomically(() => {
    const authority = exercise(broker, caller, { action: 'role.add', target: `${name}:${role}`, decision });
    const judge = broker.business.instances.get(authority.decision?.resolvedBy ?? caller.name);
    // Without an owner, what a member adds would hold more than they do.
    const owner = judge?.admin ? undefined : (judge ?? caller).name;
    if (!broker.business.roles.has(role)) notFound('role', role, 'List them with: landgate roles');
    appendEvent(broker, 'instance.added', caller.name, name, { role, owner });
    editInstances(broker, (instances) => {
      // An administrator may mean to bring an instance back.
      const reserved = owner ? takenNames(broker) : [SERVICE];
      const taken = [...reserved, ...Object.keys(instances)].find(
        (other) => other.toLowerCase() === name.toLowerCase(),
      );
      if (taken) throw new Refusal('already-exists', `The name ${taken} is taken.`);
      instances[name] = { role, owner };
    });
  });
}

export function setModel(broker: Broker, caller: Instance, { instance, model, decision }: Input<'set_model'>): void {
  broker.atomically(() => {
    exercise(broker, caller, { action: 'organization.set', target: instance, decision });
    appendEvent(broker, 'instance.changed', caller.name, instance, { model });
    editInstances(broker, (instances) => {
      writtenAs(instances, instance).model = model;
    });
  });
}

export function revokeInstance(
  broker: Broker,
  caller: Instance,
  input: Input<'revoke_instance'>,
): Output<'revoke_instance'> {
  const { instance, reason, decision } = input;
  return broker.atomically(() => {
    exercise(broker, caller, { action: 'role.revoke', target: instance, decision });
    const revoked = instanceNamed(broker.business, instance);
    if (revoked.settings.builtin) {
      throw new Refusal('invalid-request', `${instance} is built in, and needs no token.`, {
        next: 'Take builtin out of its entry in business.json. To stop landings now: landgate branch pause',
      });
    }
    const names = [instance, ...agentsOf(broker.business, instance)];
    // Whoever has made an invitation can still accept it themselves.
    const invitations = liveTokensMadeBy(broker, instance).flatMap(({ id, invitation }) => (invitation ? id : []));
    const tokens = [...new Set([...names.flatMap((name) => liveTokensOf(broker, name)), ...invitations])];
    for (const name of names) revokeAgentRuns(broker, caller.name, name);
    revokeKeepingAdministrator(broker, caller.name, tokens);
    appendEvent(broker, 'instance.revoked', caller.name, instance, { reason });
    for (const name of names) lapseApprovals(broker, caller.name, name);
    return { instance, tokens };
  });
}
