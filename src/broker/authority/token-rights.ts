import { Refusal } from '../../protocol/refusal.js';
import type { Instance } from '../settings/business.js';
import { isAdministrator } from './classify.js';

function requireOwnOrAgent(person: Instance, holder: Instance): void {
  if (!holder.person || holder.name === person.name) return;
  throw new Refusal('admin-only', `${person.name} has limits, and so cannot change the tokens of ${holder.name}.`);
}

/** Whoever makes a token can act as its holder, so a person with limits makes none that reaches past them. */
export function checkMayCreateToken(person: Instance, holder: Instance): void {
  if (isAdministrator(person)) return;
  requireOwnOrAgent(person, holder);
  const beyond =
    holder.withinRole.find((action) => !person.withinRole.includes(action)) ??
    holder.crossRole.find((action) => ![...person.withinRole, ...person.crossRole].includes(action));
  if (beyond)
    throw new Refusal('admin-only', `${holder.name} holds ${beyond}, which the limits of ${person.name} leave out.`);
}

/** A person with limits ends their own tokens, and an agent's if they hold role.revoke. */
export function checkMayRevokeToken(person: Instance, holder: Instance | undefined): void {
  if (isAdministrator(person) || holder?.name === person.name) return;
  if (holder) requireOwnOrAgent(person, holder);
  if (person.withinRole.includes('role.revoke')) return;
  throw new Refusal('admin-only', `The limits of ${person.name} leave out role.revoke.`);
}
