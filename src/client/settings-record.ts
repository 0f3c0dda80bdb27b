import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { replaceFile } from '../protocol/replace-file.js';
import type { Checkout } from './checkout-identity.js';
import { formatOf } from './settings-edits.js';

/** What `attach` did to one file. */
export interface Edit {
  /** Null if there was no file. */
  before: string | null;
  after: string;
}

/** What `attach` wrote in one checkout, so that `detach` can take it out. Paths are from the checkout's root. */
interface SettingsRecord {
  files: Record<string, Edit>;
  /** The folders that it made, outermost first. */
  folders: string[];
  /** It was written only for the sake of other worktrees, and goes with the last of them. */
  forOthers?: boolean;
}

const recordFile = ({ gitDir }: Checkout): string => join(gitDir, 'landgate-settings.json');

export function readText(file: string): string | null {
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}

export function replaceText(file: string, text: string | null, mode?: number): void {
  if (text === null) return rmSync(file, { force: true });
  replaceFile(file, text, mode ?? lstatSync(file, { throwIfNoEntry: false })?.mode);
}

export function readRecord(checkout: Checkout): SettingsRecord | undefined {
  return JSON.parse(readText(recordFile(checkout)) ?? 'null') ?? undefined;
}

/** The file as it would be without the edit, with whatever its user has changed since. */
export function undone(path: string, text: string | null, edit: Edit | undefined): string | null {
  if (!edit || text === null) return text;
  return text === edit.after ? edit.before : formatOf(path).remove(text, edit.before ?? '', edit.after);
}

/** The record is written first, so that an interrupted attach can be undone too. */
export function applyEdits(checkout: Checkout, files: Record<string, Edit>, forOthers: boolean): void {
  const earlier = readRecord(checkout);
  const folders = new Set(earlier?.folders);
  for (const path of Object.keys(files)) {
    const parts = path.split('/');
    for (let depth = 1; depth < parts.length; depth++) {
      const folder = parts.slice(0, depth).join('/');
      if (!existsSync(join(checkout.root, folder))) folders.add(folder);
    }
  }
  const record: SettingsRecord = {
    files: { ...earlier?.files, ...files },
    folders: [...folders],
    forOthers: forOthers && (earlier?.forOthers ?? true),
  };
  // A user's settings may hold their secrets.
  replaceText(recordFile(checkout), JSON.stringify({ version: 1, ...record }), 0o600);
  for (const [path, { after }] of Object.entries(files)) {
    const file = join(checkout.root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (readText(file) !== after) replaceText(file, after);
  }
}

export function dropRecord(checkout: Checkout): void {
  for (const folder of readRecord(checkout)?.folders.toReversed() ?? []) {
    const path = join(checkout.root, folder);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
  }
  rmSync(recordFile(checkout), { force: true });
}
