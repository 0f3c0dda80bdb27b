import { createHash, randomBytes } from 'node:crypto';
import type { TokenId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { tokenState } from '../../protocol/token-state.js';
import { type Instance, isPresentPerson } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { noteUse, tokenById } from './tokens.js';

const LINK_SECONDS = 5 * 60;
export const SESSION_SECONDS = 14 * 24 * 3600;

/** A browser proves a session with both. */
export interface SessionHalves {
  cookie: string;
  key: string;
}

interface Pass {
  hash: string;
  token: TokenId;
  expiresAt: string;
}

const SIGN_IN = { next: 'Sign in with: landgate console' };

function secret(): string {
  return randomBytes(32).toString('base64url');
}

/** The kind is hashed too, so that a link is never taken for a session. */
function hashOf(kind: 'link' | 'session', ...secrets: string[]): string {
  return createHash('sha256')
    .update(JSON.stringify([kind, ...secrets]))
    .digest('hex');
}

function storePass(broker: Broker, hash: string, token: TokenId, seconds: number): Pass {
  broker.run('DELETE FROM console_passes WHERE expiresAt <= ?', now());
  const expiresAt = new Date(Date.now() + seconds * 1000).toISOString();
  return broker.insert<Pass>('console_passes', { hash, token, expiresAt });
}

/** A link or a session is worth what its token is worth now, and no more. */
function holderOf(broker: Broker, token: TokenId): Instance {
  const stored = tokenById(broker, token);
  const { instance } = stored;
  const state = tokenState(stored);
  const person = broker.business.instances.get(instance);
  if (state !== 'live') {
    const end = state === 'expired' ? 'has expired' : 'was revoked';
    throw new Refusal('invalid-token', `Token ${token} ${end}.`, { ...SIGN_IN, instance });
  }
  if (!person || !isPresentPerson(person))
    throw new Refusal('invalid-token', `The console is for people, and ${instance} is not one.`, SIGN_IN);
  noteUse(broker, stored);
  return person;
}

export function createLink(broker: Broker, token: TokenId): { code: string; expiresAt: string } {
  const code = secret();
  return { code, expiresAt: storePass(broker, hashOf('link', code), token, LINK_SECONDS).expiresAt };
}

/** Gives the token that the link was made with, once. */
export function spendLink(broker: Broker, code: string): TokenId {
  const sql = 'DELETE FROM console_passes WHERE hash = ? AND expiresAt > ? RETURNING token';
  const [token] = broker.column<TokenId>(sql, hashOf('link', code), now());
  if (!token) throw new Refusal('invalid-token', 'That link has been used, or has expired.', SIGN_IN);
  return token;
}

export function startSession(broker: Broker, token: TokenId): SessionHalves {
  const halves = { cookie: secret(), key: secret() };
  broker.atomically(() => {
    const { name } = holderOf(broker, token);
    storePass(broker, hashOf('session', halves.cookie, halves.key), token, SESSION_SECONDS);
    appendEvent(broker, 'console.signed-in', name, token, { instance: name });
  });
  return halves;
}

export function resumeSession(broker: Broker, { cookie, key }: SessionHalves): Instance {
  const sql = 'SELECT token FROM console_passes WHERE hash = ? AND expiresAt > ?';
  const [token] = broker.column<TokenId>(sql, hashOf('session', cookie, key), now());
  if (!token) throw new Refusal('invalid-token', 'The console session has ended.', SIGN_IN);
  return holderOf(broker, token);
}

export function endSession(broker: Broker, { cookie, key }: SessionHalves): void {
  broker.run('DELETE FROM console_passes WHERE hash = ?', hashOf('session', cookie, key));
}
