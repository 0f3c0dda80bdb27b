import { createHash, randomBytes } from 'node:crypto';
import { isPersonToken, TOKEN_PREFIX, type TokenId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Output } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { endedAgentRunRefusal } from '../agents/agent-runs.js';
import { canLaunch } from '../agents/launch-switches.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { mailboxOf } from '../store/changes.js';
import { appendEvent } from '../store/trail.js';
import { approversOfOpenWork, lapseApprovals } from './lapse-approvals.js';

export type Token = Output<'revoke_token'>;

const COLUMNS = 'id, instance, label, createdAt, revokedAt, project, codersLeft';

/** A token is 256 random bits, so a fast hash is as safe as a slow one. */
function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function tokenById(broker: Broker, id: TokenId): Token {
  return broker.one(`SELECT ${COLUMNS} FROM tokens WHERE id = ?`, id) ?? notFound('token', id);
}

/** With a `project`, the token is an attach key: it is in its person's name, and never acts as them. */
export function createToken(
  broker: Broker,
  actor: string,
  holder: Pick<Instance, 'name' | 'person'>,
  label?: string,
  project?: string,
): Output<'create_token'> {
  const kind = project ? 'attachKey' : holder.person ? 'person' : 'agent';
  const token = TOKEN_PREFIX[kind] + randomBytes(32).toString('base64url');
  const scope = project ? { project, codersLeft: LIMITS.codersPerAttachKey } : {};
  return broker.atomically(() => {
    const fields = { instance: holder.name, forPerson: holder.person, hash: hashOf(token), label, createdAt: now() };
    const { id } = broker.insert<Token & { hash: string; forPerson: boolean }>('tokens', { ...fields, ...scope });
    appendEvent(broker, 'token.created', actor, id, { instance: holder.name, attaches: project });
    return { ...tokenById(broker, id), token };
  });
}

export function listTokens(broker: Broker, instance?: string): Token[] {
  return broker.all(`SELECT ${COLUMNS} FROM tokens WHERE instance = coalesce(?, instance) ORDER BY seq`, instance);
}

export function revokeToken(broker: Broker, actor: string, id: TokenId): Token {
  return broker.atomically(() => {
    const { instance, revokedAt } = tokenById(broker, id);
    if (!revokedAt) {
      broker.update<Token>('tokens', id, { revokedAt: now() });
      appendEvent(broker, 'token.revoked', actor, id, { instance });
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
  const sql = 'SELECT 1 FROM tokens WHERE instance = ? AND forPerson = ? AND revokedAt IS NULL AND project IS NULL';
  return !!broker.one(sql, name, person);
}

function personRemains(broker: Broker): boolean {
  return [...broker.business.instances.values()].some((one) => one.admin && hasWorkingToken(broker, one));
}

/**
 * Tokens and approvals go by name, so those of a removed instance would come back with the next one of that name. An edit that locks
 * every administrator out revokes nothing, so that it can be undone.
 */
export function revokeOrphanedTokens(broker: Broker, actor: string): void {
  if (!personRemains(broker)) return;
  for (const { id, instance } of broker.all<Token>(`SELECT ${COLUMNS} FROM tokens WHERE revokedAt IS NULL`))
    if (!broker.business.instances.has(instance)) revokeToken(broker, actor, id);
  for (const name of approversOfOpenWork(broker))
    if (!broker.business.instances.has(name)) lapseApprovals(broker, actor, name);
}

/** Only an administrator makes others' tokens, so a revocation must leave one who can. Call it in the revocation's transaction. */
export function requirePersonRemains(broker: Broker): void {
  if (personRemains(broker)) return;
  throw new Refusal('invalid-request', 'That would end the last token that any administrator holds.', {
    next: 'Make its successor first: landgate token create PERSON',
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
  return broker.one(`SELECT ${COLUMNS} FROM tokens WHERE hash = ?`, hashOf(token));
}

/** An attach key passes only to make a coder or to end itself. Git and the console name no operation, and never take one. */
export function authenticate(broker: Broker, token: string | undefined, operation?: string): Instance {
  if (!token) throw new Refusal('invalid-token', 'The request carries no token.');
  const stored = findToken(broker, token);
  if (!stored) throw new Refusal('invalid-token', 'This service did not issue that token.');
  const { id, instance: name, revokedAt, project } = stored;
  if (revokedAt)
    throw (
      endedAgentRunRefusal(broker, id) ?? new Refusal('invalid-token', `Token ${id} was revoked.`, { instance: name })
    );
  const instance = broker.business.instances.get(name);
  if (!instance) throw new Refusal('invalid-token', `Token ${id} is for ${name}, which is no longer an instance.`);
  if (instance.person !== (project !== null || isPersonToken(token))) {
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
  return instance;
}
