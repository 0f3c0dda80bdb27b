import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { configFolder } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';
import { putInPlace, writeDraft } from '../protocol/replace-file.js';
import { syncPathNow } from '../protocol/sync-to-disk.js';

/** A person's token, and its service: by URL, or by the home folder in which the service leaves its URL. */
export interface SavedLogin {
  token: string;
  url?: string;
  home?: string;
}

export function loginFile(): string {
  return join(configFolder(), 'login.json');
}

export function readLogin(file: string = loginFile()): SavedLogin | undefined {
  if (!existsSync(file)) return undefined;
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    const login = JSON.parse(text) as SavedLogin;
    if (typeof login.token === 'string') return login;
  } catch {
    // The parser's message would quote the file, and so the token.
  }
  throw new Refusal('invalid-token', `${file} is not a saved login.`, { next: 'Run: landgate login' });
}

function fileBeside(): string {
  return join(configFolder(), `login-${Date.now()}.json`);
}

/** The first login that `suits`: the one in use, then those kept beside it, newest first. */
export function findLogin(suits: (login: SavedLogin) => boolean): SavedLogin | undefined {
  const names = existsSync(configFolder()) ? readdirSync(configFolder()) : [];
  const kept = names.filter((name) => /^login-\d+\.json$/.test(name)).map((name) => join(configFolder(), name));
  for (const file of [loginFile(), ...kept.sort().reverse()]) {
    const login = readLogin(file);
    if (login && suits(login)) return login;
  }
  return undefined;
}

function loginText(login: SavedLogin): string {
  return `${JSON.stringify({ version: 1, ...login }, null, 2)}\n`;
}

/** Saves a login and leaves the one in use as it is. */
export function saveLoginBeside(login: SavedLogin): void {
  writeFileSync(fileBeside(), loginText(login), { mode: 0o600, flag: 'wx', flush: true });
  syncPathNow(configFolder());
}

export function requireLoginFolder(): void {
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  accessSync(configFolder(), constants.W_OK);
}

/** Returns where the login that it replaced is kept, since a token cannot be shown a second time. */
export function saveLogin(login: SavedLogin): string | undefined {
  const file = loginFile();
  requireLoginFolder();
  const replaces = existsSync(file) && !readFileSync(file, 'utf8').includes(login.token);
  const kept = replaces ? fileBeside() : undefined;
  writeDraft(`${file}.new`, loginText(login), 0o600);
  if (kept) renameSync(file, kept);
  putInPlace(`${file}.new`, file);
  return kept;
}
