import { type Action, GATED_ONLY, isAmong, WRITER_ACTIONS } from '../../protocol/actions.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Business, Instance } from '../settings/business.js';
import { seesAllOf } from './sight.js';

export type Classification = 'within' | 'cross' | 'gated';

interface Standing {
  classification: Classification;
  rule: 'field-writer' | 'hard-wait' | 'within-role' | 'cross-role' | 'limits' | 'member' | 'not-granted';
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

const OVER_INSTANCES: Action[] = ['role.launch', 'role.end', 'role.revoke', 'organization.set'];

/**
 * Why a grant does not reach this target, if it does not. A member and their agents direct only that member's agents,
 * unless an administrator has listed the action in the member's limits. Nobody directs one that sees more than they do.
 */
function beyondReach(
  instance: Instance,
  { action, target }: AimedAction,
  instances: Business['instances'],
): string | undefined {
  const person = instance.person ? instance : instances.get(instance.settings.owner ?? '');
  const member = person?.admin === false ? person : undefined;
  if (action === 'role.add') return member && !target.endsWith(':coder') ? 'A member adds only coders.' : undefined;
  const aimedAt = isAmong(OVER_INSTANCES, action) ? instances.get(target) : undefined;
  if (!aimedAt) return undefined;
  if (!seesAllOf(instance, aimedAt)) return `${target} sees projects that ${instance.name} does not.`;
  if (!member || [aimedAt.name, aimedAt.settings.owner].includes(member.name)) return undefined;
  const isListed = !aimedAt.person && member.settings.limits?.authority?.includes(action);
  return isListed ? undefined : `${member.name} is a member, and does not own ${target}.`;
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
  const unreached = beyondReach(instance, aimed, business.instances);
  if (unreached) return { classification: 'gated', rule: 'member', reason: unreached };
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

export function isAdministrator({ admin }: Instance): boolean {
  return admin;
}

export function requireAdministrator(caller: Instance, what: string): void {
  if (!caller.admin) throw new Refusal('admin-only', `${what} is for administrators, and ${caller.name} is not one.`);
}
