import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { revokeAgentRuns } from '../agents/end-agent-run.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import { editBusiness, type WrittenBusiness } from '../settings/business-file.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { exercise } from './authority.js';
import { lapseApprovals } from './lapse-approvals.js';
import { liveTokensOf, requirePersonRemains, revokeToken } from './tokens.js';

/** Call it last in its transaction, so that a refused edit spends no decision. */
export function editInstances(broker: Broker, edit: (instances: WrittenBusiness['instances']) => void): void {
  // An edit of a file that is not in force would seem to succeed, and change nothing.
  if (broker.businessProblem) throw broker.businessProblem;
  editBusiness(broker.home, ({ instances }) => edit(instances));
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
      const taken = [SERVICE, ...Object.keys(instances)].find((other) => other.toLowerCase() === name.toLowerCase());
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
      const written = Object.hasOwn(instances, instance) ? instances[instance] : undefined;
      (written ?? notFound('instance', instance)).model = model;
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
    const owned = [...broker.business.owners].flatMap(([agent, owner]) => (owner === instance ? [agent] : []));
    const names = [instance, ...owned];
    const tokens = names.flatMap((name) => liveTokensOf(broker, name));
    for (const name of names) revokeAgentRuns(broker, caller.name, name);
    for (const id of tokens) revokeToken(broker, caller.name, id);
    requirePersonRemains(broker);
    appendEvent(broker, 'instance.revoked', caller.name, instance, { reason });
    for (const name of names) lapseApprovals(broker, caller.name, name);
    return { instance, tokens };
  });
}
