import type { Instance } from '../settings/business.js';

/** Whether a list of roles, groups and instances names this one. */
export function isNamedIn(names: readonly string[], { name, role, groups }: Instance): boolean {
  return [name, role.name, ...groups].some((one) => names.includes(one));
}
