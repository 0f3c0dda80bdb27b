import { execFile } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Home } from '../protocol/home.js';
import type { GateRunId } from '../protocol/ids.js';

const MIB = 1024 * 1024;
const DISCARD_MS = 100;

/** The folders of one run, on the host. */
export interface Scratch {
  root: string;
  checkout: string;
  home: string;
  tmp: string;
}

export function scratchAt(root: string): Scratch {
  return { root, checkout: join(root, 'checkout'), home: join(root, 'home'), tmp: join(root, 'tmp') };
}

export function makeScratch(home: Home, run: GateRunId): Scratch {
  mkdirSync(home.scratch, { recursive: true });
  const scratch = scratchAt(mkdtempSync(join(home.scratch, `${run}-`)));
  for (const folder of [scratch.checkout, scratch.home, scratch.tmp]) mkdirSync(folder);
  return scratch;
}

/** Also removes folders that a step made read-only, as Go does with its modules. */
async function removeFolders(folders: string[]): Promise<void> {
  const script = 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwx "$@"; rm -rf -- "$@"; }';
  await promisify(execFile)('/bin/sh', ['-c', script, 'landgate', ...folders]);
}

export const removeFolder = (folder: string): Promise<void> => removeFolders([folder]);

const discarded: string[] = [];

function removeDiscarded(): void {
  process.off('exit', removeDiscarded);
  removeFolders(discarded.splice(0)).catch(() => {});
}

/**
 * A large checkout takes seconds to remove, so no landing waits for it. Runs that end together share one process. The next
 * start clears what this misses.
 */
export function discardScratch({ root }: Scratch): void {
  if (discarded.push(root) > 1) return;
  setTimeout(removeDiscarded, DISCARD_MS);
  // A checkout may hold copied secrets, and a service that is stopped exits before the time is up.
  process.on('exit', removeDiscarded);
}

/** As `placeIn`, for a path of the gate's settings: under the run's home with `~/`, and otherwise in the checkout. */
export function placeInRun({ home, checkout }: Scratch, path: string): string | undefined {
  return path.startsWith('~/') ? placeIn(home, path.slice(2)) : placeIn(checkout, path);
}

/**
 * The host's path for a place in a folder whose contents a candidate controls, with the folders above it made.
 * Undefined when one of those is a link or a file. No step may be running, or the answer could go stale.
 */
function placeIn(folder: string, path: string): string | undefined {
  let parent = folder;
  for (const part of path.split('/').slice(0, -1)) {
    parent = join(parent, part);
    const found = lstatSync(parent, { throwIfNoEntry: false });
    if (!found) mkdirSync(parent);
    else if (!found.isDirectory()) return undefined;
  }
  return join(folder, path);
}

/** A program that runs out of space often deletes what it wrote, so its complaint counts while space is low. */
export async function ranOutOfSpace({ root }: Scratch, output: string): Promise<boolean> {
  const { bavail, bsize, files, ffree } = await statfs(root);
  const complained = /ENOSPC|no space left on device/i.test(output);
  return bavail * bsize < (complained ? 1024 * MIB : MIB) || (files > 0 && ffree === 0);
}
