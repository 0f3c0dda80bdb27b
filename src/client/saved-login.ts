import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configFolder } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';

/** A person's token, and its service: by URL, or by the home folder in which the service leaves its URL. */
export interface SavedLogin {
  token: string;
  url?: string;
  home?: string;
}

export function loginFile(): string {
  return join(configFolder(), 'login.json');
}

export function readLogin(): SavedLogin | undefined {
  if (!existsSync(loginFile())) return undefined;
  const text = new TextDecoder().decode(readFileSync(loginFile()));
  try {
    const login = JSON.parse(text) as SavedLogin;
    if (typeof login.token === 'string') return login;
  } catch {
    // The parser's message would quote the file, and so the token.
  }
  throw new Refusal('invalid-token', `${loginFile()} is not a saved login.`, { next: 'Run: landgate login' });
}

/** Returns where the login that it replaced is kept, since a token cannot be shown a second time. */
export function saveLogin(login: SavedLogin): string | undefined {
  const file = loginFile();
  const text = `${JSON.stringify({ version: 1, ...login }, null, 2)}\n`;
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  const replaces = existsSync(file) && !readFileSync(file, 'utf8').includes(login.token);
  const kept = replaces ? join(configFolder(), `login-${Date.now()}.json`) : undefined;
  writeFileSync(`${file}.new`, text, { mode: 0o600 });
  if (kept) renameSync(file, kept);
  renameSync(`${file}.new`, file);
  return kept;
}
