import { createHash } from 'node:crypto';
import { Refusal } from '../../protocol/refusal.js';

export interface PublicKey {
  /** The type and the key, as authorized_keys has them. */
  text: string;
  /** As `ssh-keygen -l` prints it. */
  fingerprint: string;
  /** The same digest, fit for a file's name. */
  id: string;
}

/** A key's bytes are a row of fields, each after its length. The first repeats the key's type. */
function isWhole(type: string, bytes: Buffer): boolean {
  const fields: Buffer[] = [];
  let end = 0;
  while (end + 4 <= bytes.length) {
    const start = end + 4;
    end = start + bytes.readUInt32BE(end);
    fields.push(bytes.subarray(start, end));
  }
  return end === bytes.length && fields.length > 1 && fields[0]?.toString() === type;
}

/** Takes one key as a `.pub` file holds it. Its comment is dropped, so nothing that its owner wrote reaches authorized_keys. */
export function parsePublicKey(text: string, source: string): PublicKey {
  const refuse = (problem: string): never => {
    throw new Refusal('invalid-request', `${source} ${problem}.`, {
      next: 'Give one public key, such as ~/.ssh/id_ed25519.pub.',
    });
  };
  if (text.includes('PRIVATE KEY')) refuse('is a private key');
  if (text.includes('BEGIN SSH2 PUBLIC KEY')) refuse("is in PuTTY's format; convert it with ssh-keygen -i -f FILE");
  const lines = text.split(/[\r\n]/).filter((line) => /^\s*[^\s#]/.test(line));
  if (lines.length === 0) refuse('is empty');
  if (lines.length > 1) refuse(`has ${lines.length} lines, and a public key is one`);
  const [, type = '', key = ''] = /^\s*([\w@.-]+)[ \t]+([A-Za-z0-9+/]+={0,2})(\s|$)/.exec(lines[0] ?? '') ?? [];
  const bytes = Buffer.from(key, 'base64');
  if (type.includes('-cert-')) refuse('is a certificate');
  if (!isWhole(type, bytes)) refuse('is not an OpenSSH public key');
  const digest = createHash('sha256').update(bytes).digest();
  return {
    text: `${type} ${bytes.toString('base64')}`,
    fingerprint: `SHA256:${digest.toString('base64').replace(/=+$/, '')}`,
    id: digest.toString('hex'),
  };
}
