import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Checkout } from './checkout-identity.js';
import { CLIENT_SETTINGS } from './client-files.js';
import { readText } from './settings-record.js';

/** All the worktrees of a repository share this file. */
const excludeFile = ({ commonDir }: Checkout): string => join(commonDir, 'info', 'exclude');

const MARK = '\n# Written by landgate attach\n';

export function exclude(checkout: Checkout, path: string): void {
  const file = excludeFile(checkout);
  mkdirSync(dirname(file), { recursive: true });
  if (!readText(file)?.split(/\r?\n/).includes(`/${path}`)) appendFileSync(file, `${MARK}/${path}\n`);
}

export function removeExcludes(checkout: Checkout): void {
  const file = excludeFile(checkout);
  const text = readText(file);
  if (text === null) return;
  writeFileSync(
    file,
    CLIENT_SETTINGS.reduce((rest, path) => rest.replace(`${MARK}/${path}\n`, ''), text),
  );
}
