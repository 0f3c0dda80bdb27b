import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { editBusiness, readBusiness } from '../../broker/settings/business-file.js';
import { makeSigningKey, publicKeyOf } from '../../git/signing-key.js';
import type { Home } from '../../protocol/home.js';
import { syncPath } from '../../protocol/sync-to-disk.js';

const OWN_KEY = 'signing-key';

export type Signing = { signing: false } | { signing: true; key: string; publicKey: string };

export async function showSigning(home: Home): Promise<Signing> {
  const { signingKey } = readBusiness(home).file;
  if (!signingKey) return { signing: false };
  const key = resolve(home.root, signingKey);
  return { signing: true, key, publicKey: await publicKeyOf(key) };
}

/** With no key given, it keeps the one that is set, or else takes the home's own, which it makes once. */
export async function startSigning(home: Home, given?: string): Promise<Signing> {
  const set = readBusiness(home).file.signingKey;
  const signingKey = given ? resolve(given) : (set ?? OWN_KEY);
  const key = resolve(home.root, signingKey);
  if (!given && !set && !existsSync(key)) {
    await makeSigningKey(key);
    await syncPath(key);
  }
  const publicKey = await publicKeyOf(key);
  editBusiness(home, (written) => Object.assign(written, { signingKey }));
  return { signing: true, key, publicKey };
}

export function stopSigning(home: Home): Signing {
  readBusiness(home);
  editBusiness(home, (written) => delete written.signingKey);
  return { signing: false };
}
