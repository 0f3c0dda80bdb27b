import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Call } from '../../protocol/client.js';
import { configFolder, shipped } from '../../protocol/home.js';
import type { TokenId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { replaceFile } from '../../protocol/replace-file.js';
import { tokenState } from '../../protocol/token-state.js';
import { shellWord } from '../output.js';
import type { PublicKey } from './public-key.js';

interface AuthorizedKey {
  instance: string;
  /** Revoking this token ends the key's access. */
  id: TokenId;
  fingerprint: string;
  /** For authorized_keys. */
  line: string;
}

/** The line depends on the key alone, so authorizing a revoked key again makes its old line work again. */
function lineFor(key: PublicKey, keyFile: string): string {
  const forced = [process.execPath, shipped('bin', 'landgate.js'), 'ssh', 'serve', keyFile].map(shellWord).join(' ');
  return `restrict,command="${forced.replaceAll('"', '\\"')}" ${key.text} landgate`;
}

/** Gives the key a token of its own. That stays in a file of this Unix user, since anyone can read a command line. */
export async function authorizeKey(call: Call, url: string, instance: string, key: PublicKey): Promise<AuthorizedKey> {
  const label = `ssh ${key.fingerprint}`;
  const { tokens } = await call('list_tokens', {});
  const live = tokens.find((token) => token.label === label && tokenState(token) === 'live');
  if (live) {
    throw new Refusal('already-exists', `That key already acts as ${live.instance}, with token ${live.id}.`, {
      next: `Use another key, or first run: landgate token revoke ${live.id}`,
    });
  }
  const folder = resolve(configFolder(), 'ssh');
  const keyFile = join(folder, `${key.id}.json`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { id, token } = await call('create_token', { instance, label });
  const address = url.startsWith('unix:') ? `unix:${resolve(url.slice('unix:'.length))}` : url;
  replaceFile(keyFile, `${JSON.stringify({ version: 1, url: address, token }, null, 2)}\n`, 0o600);
  return { instance, id, fingerprint: key.fingerprint, line: lineFor(key, keyFile) };
}
