import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../protocol/home.js';
import type { ForgeApp } from '../../protocol/settings/forge-settings.js';
import { removeCredential, writePrivately } from './credential-file.js';

/** What the service keeps for a project's forge, beside the credential that git reads. */
export interface ForgeSecrets {
  /** `api` is the only address at which it is used. */
  app?: ForgeApp & { api: string };
  webhookSecret?: string;
}

const fileOf = (home: Home, project: string): string => join(home.root, 'forge', `${project}.secrets.json`);

export function readForgeSecrets(home: Home, project: string): ForgeSecrets {
  const file = fileOf(home, project);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}

export function writeForgeSecrets(home: Home, project: string, secrets: ForgeSecrets): void {
  const file = fileOf(home, project);
  if (secrets.app || secrets.webhookSecret) writePrivately(file, `${JSON.stringify(secrets)}\n`);
  else removeCredential(file);
}
