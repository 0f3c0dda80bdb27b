import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from 'node:crypto';
import { Refusal } from '../../protocol/refusal.js';
import { type Broker, now } from './broker.js';

const KEPT_MS = 24 * 60 * 60 * 1000;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface Answer {
  status: number;
  body: unknown;
}

/** One use of an Idempotency-Key. A key belongs to the token that used it. */
export interface KeyedRequest {
  id: string;
  digest: string;
  secret: Buffer;
}

export function keyedRequest(token: string, key: string, operation: string, body: unknown): KeyedRequest {
  const derive = (purpose: string): Buffer => createHmac('sha256', token).update(`${purpose} ${key}`).digest();
  const digest = createHash('sha256')
    .update(JSON.stringify([operation, body]))
    .digest('hex');
  return { id: derive('id').toString('hex'), digest, secret: derive('secret') };
}

const oldestKept = (): string => new Date(Date.now() - KEPT_MS).toISOString();

export function keptAnswer(broker: Broker, { id, digest, secret }: KeyedRequest): Answer | undefined {
  const sql = 'SELECT request, sealed FROM first_answers WHERE key = ? AND at > ?';
  const stored = broker.one<{ request: string; sealed: Buffer }>(sql, id, oldestKept());
  if (!stored) return undefined;
  if (stored.request !== digest)
    throw new Refusal('idempotency-conflict', 'That Idempotency-Key went with another request.');
  const { sealed } = stored;
  const decipher = createDecipheriv('aes-256-gcm', secret, sealed.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return JSON.parse(
    Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString(),
  );
}

export function keepAnswer(broker: Broker, { id, digest, secret }: KeyedRequest, answer: Answer): void {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', secret, nonce);
  const sealed = Buffer.concat([nonce, cipher.update(JSON.stringify(answer)), cipher.final(), cipher.getAuthTag()]);
  broker.atomically(() => {
    broker.run('DELETE FROM first_answers WHERE at <= ?', oldestKept());
    broker.run('INSERT OR REPLACE INTO first_answers VALUES (?, ?, ?, ?)', id, digest, sealed, now());
  });
}
