import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../protocol/refusal.js';
import { replaceFile } from '../protocol/replace-file.js';
import type { Checkout } from './checkout-identity.js';

/** What `landgate up` notes in a repository's git folder. It holds no secret. */
export interface HomeLink {
  home: string;
  project: string;
  /** The service's URL as the repository's remote and its agents know it. */
  url: string;
  /** What the default branch followed before it followed Landgate. A value that was not set is empty. */
  upstream: { branch: string; remote: string; merge: string };
}

function linkFile({ commonDir }: Checkout): string {
  return join(commonDir, 'landgate-home.json');
}

export function readHomeLink(checkout: Checkout): HomeLink | undefined {
  const file = linkFile(checkout);
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as HomeLink;
  } catch (error) {
    throw new Refusal('invalid-request', `${file} cannot be read: ${(error as Error).message}`, {
      next: 'Delete it, then run: landgate up',
    });
  }
}

export function writeHomeLink(checkout: Checkout, link: HomeLink): void {
  replaceFile(linkFile(checkout), `${JSON.stringify({ version: 1, ...link }, null, 2)}\n`);
}

export function removeHomeLink(checkout: Checkout): void {
  rmSync(linkFile(checkout), { force: true });
}
