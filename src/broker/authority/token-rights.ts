import { Refusal } from '../../protocol/refusal.js';
import type { Business, Instance } from '../settings/business.js';

/** Whoever makes a token can act as its holder, so a member handles only their own and their agents'. */
export function keepsTokensOf({ owners }: Business, person: Instance, holder: string): boolean {
  return person.admin || person.name === holder || owners.get(holder) === person.name;
}

export function requireTokenRights(business: Business, person: Instance, holder: string): void {
  if (keepsTokensOf(business, person, holder)) return;
  throw new Refusal(
    'admin-only',
    `${person.name} is a member, and can change only their own tokens and their agents'.`,
  );
}
