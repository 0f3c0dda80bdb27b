import { Refusal } from './refusal.js';

/** An event's place and hash, which fix the whole trail up to it. */
export interface TrailHead {
  seq: number;
  hash: string;
}

export function headText({ seq, hash }: TrailHead): string {
  return `${seq}:${hash}`;
}

export function parseHead(text: string): TrailHead | undefined {
  const [, seq, hash] = /^(\d{1,15}):([0-9a-f]{64})$/.exec(text) ?? [];
  return hash ? { seq: Number(seq), hash } : undefined;
}

/** Which check of `verify` failed. */
type Check = 'trail' | 'record' | 'landing' | 'branch' | 'signature';

export function unexplained(check: Check, message: string, fields: Record<string, unknown> = {}): never {
  throw new Refusal('verify-failed', message, { check, ...fields });
}
