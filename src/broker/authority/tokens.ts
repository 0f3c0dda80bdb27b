import { createHash, randomBytes } from 'node:crypto';
import Database from 'better-sqlite3';
import { isPersonToken, TOKEN_PREFIX, type TokenId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { tokenState } from '../../protocol/token-state.js';
import { endedAgentRunRefusal } from '../agents/agent-runs.js';
import { canLaunch } from '../agents/launch-switches.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { mailboxOf } from '../store/topics.js';
import { appendEvent } from '../store/trail.js';
import { approversOfOpenWork, lapseApprovals } from './lapse-approvals.js';

export type Token = Output<'revoke_token'>;

const COLUMNS = `id, instance, label, createdAt, createdBy, expiresAt, lastUsedAt, revokedAt, project, codersLeft,
  invitation, accessUntil`;
const LIVE = `revokedAt IS NULL AND (expiresAt IS NULL OR expiresAt > strftime('%Y-%m-%dT%H:%M:%fZ'))`;
const WORKING = `instance = ? AND forPerson = ? AND ${LIVE} AND project IS NULL AND NOT invitation`;
const USE_NOTED_MS = 10 * 60_000;

/** The label of the token behind a session that an invitation began. Nobody is shown it, so it is lost with the session. */
export const BROWSER_ONLY = 'joined in a browser';

type Holder = Pick<Instance, 'name' | 'person'>;

/** With a `project` it is an attach key. That and an invitation are in their person's name, and never act as them. */
type Terms = Partial<Pick<Token, 'label' | 'project' | 'invitation' | 'expiresAt' | 'accessUntil' | 'createdBy'>>;

/** A token is 256 random bits, so a fast hash is as safe as a slow one. */
function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

function tokensWhere(broker: Broker, condition: string, ...values: unknown[]): Token[] {
  return broker
    .all<Token>(`SELECT ${COLUMNS} FROM tokens WHERE ${condition} ORDER BY seq`, ...values)
    .map((row) => ({ ...row, invitation: !!row.invitation }));
}

export function tokenById(broker: Broker, id: TokenId): Token {
  return tokensWhere(broker, 'id = ?', id)[0] ?? notFound('token', id);
}

export function issueToken(broker: Broker, actor: string, holder: Holder, terms: Terms): Output<'create_token'> {
  const { project, invitation, expiresAt } = terms;
  const kind = project ? 'attachKey' : invitation ? 'invitation' : holder.person ? 'person' : 'agent';
  const token = TOKEN_PREFIX[kind] + randomBytes(32).toString('base64url');
  return broker.atomically(() => {
    const { id } = broker.insert<Token & { hash: string; forPerson: boolean }>('tokens', {
      ...terms,
      instance: holder.name,
      forPerson: holder.person,
      hash: hashOf(token),
      createdAt: now(),
      createdBy: terms.createdBy ?? actor,
      codersLeft: project && LIMITS.codersPerAttachKey,
    });
    const body = {
      instance: holder.name,
      attaches: project ?? undefined,
      invitation,
      expiresAt: expiresAt ?? undefined,
    };
    appendEvent(broker, 'token.created', actor, id, body);
    return { ...tokenById(broker, id), token };
  });
}

/** Nothing that a member makes outlasts their own last token, or they could renew their access for ever. */
export function withinAccessOf(broker: Broker, maker: string, wanted?: string | null): string | null {
  const person = broker.business.instances.get(maker);
  const longest = `SELECT expiresAt FROM tokens WHERE instance = ? AND ${LIVE} AND NOT invitation
    ORDER BY project NOT NULL, expiresAt DESC NULLS FIRST LIMIT 1`;
  const [end] = person?.admin === false ? broker.column<string | null>(longest, maker) : [];
  return end && (!wanted || end < wanted) ? end : (wanted ?? null);
}

export function createToken(broker: Broker, actor: string, holder: Holder, terms: Terms): Output<'create_token'> {
  return issueToken(broker, actor, holder, { ...terms, expiresAt: withinAccessOf(broker, actor, terms.expiresAt) });
}

export function listTokens(broker: Broker, instance?: string): Token[] {
  return tokensWhere(broker, 'instance = coalesce(?, instance)', instance);
}

export function liveTokensMadeBy(broker: Broker, maker: string): Token[] {
  return tokensWhere(broker, `createdBy = ? AND ${LIVE}`, maker);
}

export function revokeToken(broker: Broker, actor: string, id: TokenId, reason?: string): Token {
  return broker.atomically(() => {
    const { instance, revokedAt } = tokenById(broker, id);
    if (!revokedAt) {
      broker.update<Token>('tokens', id, { revokedAt: now() });
      appendEvent(broker, 'token.revoked', actor, id, { instance, reason });
      broker.changes.announce([mailboxOf(instance)]);
    }
    return tokenById(broker, id);
  });
}

export function liveTokensOf(broker: Broker, instance: string): TokenId[] {
  return broker.column('SELECT id FROM tokens WHERE instance = ? AND revokedAt IS NULL', instance);
}

/** A token that was made for an agent does not work for a person of the same name, nor the other way round. */
export function hasWorkingToken(broker: Broker, { name, person }: Instance): boolean {
  return !!broker.one(`SELECT 1 FROM tokens WHERE ${WORKING}`, name, person);
}

function personRemains(broker: Broker): boolean {
  return [...broker.business.instances.values()].some((one) => one.admin && hasWorkingToken(broker, one));
}

/**
 * Tokens and approvals go by name, so those of an instance that was removed or has left would come back with it. An edit
 * that locks every administrator out revokes nothing, so that it can be undone.
 */
export function revokeOrphanedTokens(broker: Broker, actor: string): void {
  if (!personRemains(broker)) return;
  const isGone = (name: string): boolean => broker.business.instances.get(name)?.left ?? true;
  for (const { id, instance } of tokensWhere(broker, 'revokedAt IS NULL'))
    if (isGone(instance)) revokeToken(broker, actor, id);
  for (const name of approversOfOpenWork(broker)) if (isGone(name)) lapseApprovals(broker, actor, name);
}

/** Without one, nobody could make a token once the others have expired. */
function keyHolders(broker: Broker): string[] {
  const sql = `SELECT 1 FROM tokens WHERE ${WORKING} AND expiresAt IS NULL AND label IS NOT ?`;
  return [...broker.business.instances.values()]
    .filter(({ name, admin }) => admin && broker.one(sql, name, true, BROWSER_ONLY))
    .map(({ name }) => name);
}

/** Only an administrator makes others' tokens, so a revocation must leave one who can, and for good. */
export function revokeKeepingAdministrator(broker: Broker, actor: string, ids: TokenId[]): void {
  broker.atomically(() => {
    const hadKeyHolder = keyHolders(broker).length > 0;
    for (const id of ids) revokeToken(broker, actor, id);
    const remains = personRemains(broker);
    if (remains && (!hadKeyHolder || keyHolders(broker).length > 0)) return;
    const which = remains ? ', apart from those that expire or serve only one browser' : '';
    throw new Refusal('invalid-request', `That would end the last token that any administrator holds${which}.`, {
      next: 'Make its successor first: landgate token create PERSON',
    });
  });
}

export function requireOtherAdministrator(broker: Broker, name: string): void {
  if (keyHolders(broker).some((holder) => holder !== name)) return;
  throw new Refusal('invalid-request', `No administrator but ${name} holds a token that does not expire.`, {
    next: 'First have one who joined in a browser make a token, or let another in: landgate person invite NAME --admin',
  });
}

/** Whether anyone could act as the instance. */
export function isInUse(broker: Broker, instance: Instance): boolean {
  return instance.settings.builtin || hasWorkingToken(broker, instance) || canLaunch(broker, instance.name);
}

/** The id of a token that is good now. */
export function tokenIdOf(broker: Broker, token = ''): TokenId {
  authenticate(broker, token);
  return broker.column<TokenId>('SELECT id FROM tokens WHERE hash = ?', hashOf(token))[0] as TokenId;
}

export function findToken(broker: Broker, token = ''): Token | undefined {
  return tokensWhere(broker, 'hash = ?', hashOf(token))[0];
}

/** At most one write in ten minutes for each token. A disk that cannot take it must not keep anyone out. */
export function noteUse(broker: Broker, { id, lastUsedAt }: Token): void {
  if (lastUsedAt && Date.now() - Date.parse(lastUsedAt) < USE_NOTED_MS) return;
  try {
    broker.update<Token>('tokens', id, { lastUsedAt: now() });
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
  }
}

function requireLive(broker: Broker, token: Token): void {
  const { id, instance, invitation, expiresAt } = token;
  const state = tokenState(token);
  if (state === 'live') return;
  const next = `Ask an administrator for a new ${invitation ? 'link: landgate person link' : 'one: landgate token create'} ${instance}`;
  if (state === 'expired') {
    const what = invitation ? 'That invitation' : `Token ${id}`;
    throw new Refusal('invalid-token', `${what} expired at ${expiresAt}.`, { instance, next });
  }
  if (invitation) throw new Refusal('invalid-token', 'That invitation has been used or withdrawn.', { instance, next });
  throw endedAgentRunRefusal(broker, id) ?? new Refusal('invalid-token', `Token ${id} was revoked.`, { instance });
}

/**
 * An attach key passes only to make a coder or to end itself, and an invitation only to be accepted. Git and the console
 * name no operation, and never take either.
 */
export function authenticate(broker: Broker, token: string | undefined, operation?: string): Instance {
  if (!token) throw new Refusal('invalid-token', 'The request carries no token.');
  const stored = findToken(broker, token);
  if (!stored) throw new Refusal('invalid-token', 'This service did not issue that token.');
  const { id, instance: name, project, invitation } = stored;
  requireLive(broker, stored);
  const instance = broker.business.instances.get(name);
  if (!instance) throw new Refusal('invalid-token', `Token ${id} is for ${name}, which is no longer an instance.`);
  if (instance.left) throw new Refusal('invalid-token', `Token ${id} is for ${name}, who has left.`);
  if (instance.person !== (project !== null || invitation || isPersonToken(token))) {
    throw new Refusal(
      'invalid-token',
      `Token ${id} was made when ${name} was ${instance.person ? 'an agent' : 'a person'}.`,
    );
  }
  if (project !== null && operation !== 'attach_coder' && operation !== 'detach_checkout') {
    throw new Refusal('invalid-token', `${id} is an attach key, which only makes new coders of ${project}.`, {
      next: 'In a worktree of the repository, run: landgate attach',
    });
  }
  if (invitation && operation !== 'accept_invitation') {
    throw new Refusal('invalid-token', `${id} is an invitation, and not yet a token.`, {
      next: 'Open its link in a browser, or run: landgate login LINK',
    });
  }
  noteUse(broker, stored);
  return instance;
}
