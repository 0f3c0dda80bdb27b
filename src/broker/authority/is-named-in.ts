import type { Instance } from '../settings/business.js';

/** Whether a list of roles and instances names this one. */
export function isNamedIn(names: readonly string[], instance: Instance): boolean {
  return names.includes(instance.name) || names.includes(instance.role.name);
}
