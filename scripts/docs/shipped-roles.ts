import { parseRoles, type Role, readRoleTexts } from '../../src/broker/settings/roles.js';
import { shipped } from '../../src/protocol/home.js';

export function shippedRoles(): Role[] {
  return [...parseRoles(readRoleTexts(shipped('roles'))).values()];
}
