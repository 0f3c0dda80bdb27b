import { type Action, GATED_ONLY, isAmong, WRITER_ACTIONS } from '../../protocol/actions.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Business, Instance } from '../settings/business.js';

export type Classification = 'within' | 'cross' | 'gated';

export interface Standing {
  classification: Classification;
  rule: 'field-writer' | 'hard-wait' | 'within-role' | 'cross-role' | 'limits' | 'not-granted';
  reason: string;
}

export interface AimedAction {
  action: Action;
  target: string;
}

export function isHardWait({ action, target }: AimedAction, { instances }: Pick<Business, 'instances'>): boolean {
  if (action !== 'role.revoke') return isAmong(GATED_ONLY, action);
  const aimedAt = instances.get(target);
  return aimedAt !== undefined && (aimedAt.person || aimedAt.role.name === 'assistant');
}

/** The one rule of authority: for operations, pushes, raises and `explain` alike. */
export function classify(instance: Instance, aimed: AimedAction, business: Pick<Business, 'instances'>): Standing {
  const { action } = aimed;
  const { name, role, person } = instance;
  if (isAmong(WRITER_ACTIONS, action) && !person && role.name !== 'pm') {
    return { classification: 'gated', rule: 'field-writer', reason: `Only a pm or a person can do ${action}.` };
  }
  if (!person && isHardWait(aimed, business)) {
    return { classification: 'gated', rule: 'hard-wait', reason: `${action} is a hard wait, which a person decides.` };
  }
  if (instance.withinRole.includes(action)) {
    return { classification: 'within', rule: 'within-role', reason: `${action} is within the role ${role.name}.` };
  }
  if (instance.crossRole.includes(action)) {
    return { classification: 'cross', rule: 'cross-role', reason: `${action} is cross-role for ${role.name}.` };
  }
  if (role.withinRole.includes(action) || role.crossRole.includes(action)) {
    return { classification: 'gated', rule: 'limits', reason: `The limits of ${name} leave out ${action}.` };
  }
  return { classification: 'gated', rule: 'not-granted', reason: `The role ${role.name} is not granted ${action}.` };
}

export function requireWriter({ rule, reason }: Standing): void {
  if (rule === 'field-writer') throw new Refusal('field-writer', reason);
}

export function requirePerson(caller: Instance, what: string): void {
  if (!caller.person) throw new Refusal('people-only', `${what} is for people, and ${caller.name} is an agent.`);
}

export function isAdministrator({ person, settings }: Instance): boolean {
  return person && settings.limits?.authority === undefined;
}

export function requireAdministrator(caller: Instance, what: string): void {
  if (!isAdministrator(caller))
    throw new Refusal('admin-only', `${what} is for people with no limits, unlike ${caller.name}.`);
}
