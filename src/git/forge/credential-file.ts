import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unescape } from 'node:querystring';
import type { Home } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { putInPlace, writeDraft } from '../../protocol/replace-file.js';
import type { ForgeCredential } from '../../protocol/settings/forge-settings.js';
import { syncPathNow } from '../../protocol/sync-to-disk.js';

type Urls = (string | undefined)[];

interface Addresses {
  mirror?: { url: string };
  lfsUrl?: string;
  forge?: { url?: string };
}

/** It lies in the home folder because every sandbox hides that. Its format is that of git-credential-store. */
export function credentialFileOf(home: Home, project: string): string {
  return join(home.root, 'forge', `${project}.credentials`);
}

/** The addresses at which a project's credential may be offered. */
export function credentialUrls({ mirror, lfsUrl, forge }: Addresses): Urls {
  return [mirror?.url, lfsUrl, forge?.url];
}

/** Git compares hosts as they are written, so `new URL`, which drops a default port and capitals, will not do. */
function originsOf(urls: Urls): string[] {
  return [...new Set(urls.flatMap((url) => /^https?:\/\/[^/@]+(?=\/|$)/.exec(url ?? '')?.[0] ?? []))];
}

export function requireHttpUrl(urls: Urls): void {
  if (originsOf(urls).length > 0) return;
  throw new Refusal('invalid-request', 'A forge token is for an http(s) URL, and the project has none.', {
    next: 'Give --mirror or --lfs-url too. Over SSH the service uses the keys of its Unix user.',
  });
}

export function writePrivately(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeDraft(`${file}.new`, text, 0o600);
  putInPlace(`${file}.new`, file);
  // The folder may be new too.
  syncPathNow(dirname(dirname(file)));
}

/** Git offers the credential to the protocol, host and port of these URLs, and to no other. */
export function writeCredential(file: string, { username, token }: ForgeCredential, urls: Urls): void {
  const pair = [username, token].map(encodeURIComponent).join(':');
  const lines = originsOf(urls).map((origin) => `${origin.replace('//', `//${pair}@`)}\n`);
  writePrivately(file, lines.join(''));
}

/** Neither a draft that a kill left, nor a power cut, may keep a secret that a person has removed. */
export function removeCredential(file: string): void {
  if (!existsSync(dirname(file))) return;
  for (const path of [file, `${file}.new`]) rmSync(path, { force: true });
  syncPathNow(dirname(file));
}

function entriesOf(file: string): { origin: string; username: string; token: string }[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return [...lines.matchAll(/^(https?:\/\/)([^:\n]*):([^@\n]+)@([^/\s]+)/gm)].map(
    ([, scheme, username = '', token = '', host]) => ({
      origin: `${scheme}${host}`,
      username: unescape(username),
      token: unescape(token),
    }),
  );
}

export function credentialHosts(file: string): string[] {
  return entriesOf(file).map(({ origin }) => origin);
}

export function tokenFor(file: string, origin: string): string | undefined {
  return entriesOf(file).find((entry) => entry.origin === origin)?.token;
}

/** A server may quote the request that it refuses. */
export function withoutCredential(file: string, text: string): string {
  return entriesOf(file)
    .flatMap(({ username, token }) => [btoa(`${username}:${token}`), encodeURIComponent(token), token])
    .reduce((masked, form) => masked.replaceAll(form, '***'), text);
}
