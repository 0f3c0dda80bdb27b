import { sshKeygen } from './sign-commit.js';

export async function makeSigningKey(key: string): Promise<void> {
  await sshKeygen(key, ['-q', '-t', 'ed25519', '-N', '', '-C', 'landgate']);
}

/** The key's public half, which it gives only if it can be read with no passphrase. */
export function publicKeyOf(key: string): Promise<string> {
  return sshKeygen(key, ['-y']);
}
