import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unescape } from 'node:querystring';
import type { ForgeCredential } from '../../protocol/forge-settings.js';
import type { Home } from '../../protocol/home.js';

/** It lies in the home folder because every sandbox hides that. Its format is that of git-credential-store. */
export function credentialFileOf(home: Home, project: string): string {
  return join(home.root, 'forge', `${project}.credentials`);
}

export function httpUrls(urls: (string | undefined)[]): URL[] {
  return urls.flatMap((url) => (url && /^https?:/.test(url) && URL.canParse(url) ? new URL(url) : []));
}

/** Git offers the credential to the protocol, host and port of these URLs, and to no other. */
export function writeCredential(
  file: string,
  { username, token }: ForgeCredential,
  urls: (string | undefined)[],
): void {
  const pair = [username, token].map(encodeURIComponent).join(':');
  // Git compares hosts as they are written, so a default port or a capital letter must stay.
  const lines = urls.flatMap(
    (url) => /^https?:\/\/[^/@]+(?=\/|$)/.exec(url ?? '')?.[0].replace('//', () => `//${pair}@`) ?? [],
  );
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, `${[...new Set(lines)].join('\n')}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

export function removeCredential(file: string): void {
  rmSync(file, { force: true });
}

/** A server may quote the request that it refuses. */
export function withoutCredential(file: string, text: string): string {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  const forms = httpUrls(lines).flatMap(({ username, password }) => {
    const [name, token] = [unescape(username), unescape(password)];
    return token ? [Buffer.from(`${name}:${token}`).toString('base64'), password, token] : [];
  });
  return forms.reduce((masked, form) => masked.replaceAll(form, '***'), text);
}
