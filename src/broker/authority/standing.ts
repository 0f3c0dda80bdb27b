import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import type { WrittenBusiness } from '../settings/business-file.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { presentInstance } from './audience.js';
import { editInstances, writtenAs } from './instances.js';
import { keepsTokensOf } from './token-rights.js';
import { liveTokensMadeBy, requireOtherAdministrator, revokeToken } from './tokens.js';

type Change = Input<'set_instance'>;
type Consequences = Pick<Output<'set_instance'>, 'tokens' | 'madeForOthers'>;

function problemWith({ name, person, left }: Instance, change: Change): string | false {
  const { admin, projects, owner, accounts, back } = change;
  if ([admin, projects, owner, accounts, back].every((given) => given === undefined)) return 'Say what to change.';
  if (person && owner !== undefined) return `${name} is a person, and only an agent has an owner.`;
  if (!person && (admin !== undefined || accounts || back))
    return `${name} is an agent, and that is said only of a person.`;
  if (back && !left) return `${name} has not left.`;
  return !!admin && !!projects && 'An administrator sees every project.';
}

function rewrite(written: WrittenBusiness['instances'][string], before: Instance, change: Change): void {
  const { admin, projects, owner, accounts, back } = change;
  if (back) delete written.left;
  if (accounts) written.accounts = accounts.length > 0 ? [...new Set(accounts)] : undefined;
  if (owner !== undefined) written.owner = owner ?? undefined;
  if (projects !== undefined) {
    const limits = { ...written.limits, projects: projects ? [...new Set(projects)] : undefined };
    written.limits = limits.projects || limits.authority ? limits : undefined;
  }
  if (admin) Object.assign(written, { admin: undefined, limits: undefined });
  // Someone who is a member only by their limits must not become an administrator by losing them.
  else if (before.person && (admin === false || projects || !before.admin)) written.admin = false;
}

/** Others work with these, so they are listed and not ended. An unused invitation stops working by itself. */
function tokensBeyondAMember(broker: Broker, person: Instance): Consequences['madeForOthers'] {
  const member = { ...person, admin: false };
  return liveTokensMadeBy(broker, person.name).filter(
    ({ instance, invitation }) => !invitation && !keepsTokensOf(broker.business, member, instance),
  );
}

/** It ends the tokens with which a member could go on acting as an agent that is now another's. */
export function setStanding(broker: Broker, caller: Instance, change: Change): Consequences {
  const { instance: name, ...changed } = change;
  const { admin, projects, owner, back } = changed;
  const { business } = broker;
  const before = instanceNamed(business, name);
  const problem = problemWith(before, change);
  if (problem) throw new Refusal('invalid-request', problem);
  if (before.person && !back) presentInstance(business, name);
  if (owner && !presentInstance(business, owner).person)
    throw new Refusal('invalid-request', `${owner} is an agent, and an owner is a person.`);
  for (const project of projects ?? []) projectNamed(broker, project);
  const demoted = before.admin && (admin === false || !!projects);
  if (demoted) requireOtherAdministrator(broker, name);

  const former = owner !== undefined && before.owner?.name !== owner ? before.owner : undefined;
  const made = former && !former.admin ? liveTokensMadeBy(broker, former.name) : [];
  const ended = made.filter(({ instance }) => instance === name).map(({ id }) => id);
  broker.atomically(() => {
    appendEvent(broker, 'instance.changed', caller.name, name, changed);
    for (const id of ended) revokeToken(broker, caller.name, id, 'Its maker no longer owns the agent.');
    editInstances(broker, (instances) => rewrite(writtenAs(instances, name), before, change));
  });
  return { tokens: ended, madeForOthers: demoted ? tokensBeyondAMember(broker, before) : [] };
}

export function setGroup(broker: Broker, { group, members }: Input<'set_group'>): void {
  for (const member of members ?? []) presentInstance(broker.business, member);
  editInstances(broker, (_instances, written) => {
    const groups = new Map(Object.entries(written.groups ?? {}));
    if (members) groups.set(group, [...new Set(members)]);
    else if (!groups.delete(group)) notFound('group', group, 'List them with: landgate group list');
    written.groups = groups.size > 0 ? Object.fromEntries(groups) : undefined;
  });
}
