import { accountAt, forgePlaceOf } from '../../protocol/forge-place.js';
import { isAccount } from '../../protocol/ids.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import { maySee } from '../authority/sight.js';
import { hasWorkingToken } from '../authority/tokens.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';

/** Someone at a forge: their LOGIN@HOST, and the forge's number for them. */
export interface Visitor {
  account: string;
  holder: number;
}

/** How a visitor stands in one project. */
export interface Identity {
  /** What the record calls them: a person's name, or else their account. */
  name: string;
  /** Whether their code may run before a review. */
  known: boolean;
  /** The person, or else why the visitor cannot act as one. */
  person: Instance | string;
}

function botsOf(settings: ProjectSettings | undefined): string[] {
  const place = settings && forgePlaceOf(settings);
  return place ? (settings.forge?.bots ?? []).map((login) => accountAt(place, login)) : [];
}

/** An account that the business file names anew may have another holder. */
export function forgetUnnamedAccounts(broker: Broker): void {
  const { owners, projects } = broker.business;
  const named = [...[...owners.keys()].filter(isAccount), ...[...projects.values()].flatMap(botsOf)];
  const sql = 'SELECT account FROM forge_accounts WHERE account NOT IN (SELECT value FROM json_each(?))';
  for (const account of broker.column(sql, named)) broker.run('DELETE FROM forge_accounts WHERE account = ?', account);
}

function isFirstHolder(broker: Broker, { account, holder }: Visitor): boolean {
  const [first] = broker.column<number>('SELECT holder FROM forge_accounts WHERE account = ?', account);
  if (first === undefined) broker.run('INSERT INTO forge_accounts VALUES (?, ?)', account, holder);
  return (first ?? holder) === holder;
}

/** A person needs no token to act at the forge. But once their access here has been ended, it has ended there too. */
export function actsAtForge(broker: Broker, person: Instance): boolean {
  if (person.left || !person.settings.accounts?.length) return false;
  const hadAccess = `SELECT 1 FROM tokens WHERE instance = ? AND (NOT invitation OR accessUntil <= strftime('%Y-%m-%dT%H:%M:%fZ'))
    UNION ALL SELECT 1 FROM events WHERE kind = 'instance.revoked' AND subject = ?`;
  return hasWorkingToken(broker, person) || !broker.one(hadAccess, person.name, person.name);
}

export function identify(broker: Broker, project: string, visitor: Visitor): Identity {
  const { owners, instances, projects } = broker.business;
  const { account } = visitor;
  const person = instances.get(owners.get(account) ?? '');
  const nobody = 'no person in Landgate has that account';
  if (!person && !botsOf(projects.get(project)).includes(account))
    return { name: account, known: false, person: nobody };
  if (!isFirstHolder(broker, visitor))
    return { name: account, known: false, person: 'that login belonged to another account when Landgate first saw it' };
  if (!person) return { name: account, known: true, person: nobody };
  const hasAccess = maySee(person, project) && actsAtForge(broker, person);
  const known = hasAccess && person.withinRole.includes('review.request');
  return { name: person.name, known, person: hasAccess ? person : 'that person has no access to this project' };
}

/** Stands in for an author who is no instance. It can submit in this project, and nothing else. */
export function standIn({ business }: Broker, project: string, account: string): Instance {
  const grants = { withinRole: ['review.request' as const], crossRole: [] };
  const role = business.roles.get('coder') as Instance['role'];
  const standing = { person: false, admin: false, left: false, groups: [], projects: [project] };
  return { name: account, role, ...grants, ...standing, settings: { role: role.name, builtin: false } };
}
