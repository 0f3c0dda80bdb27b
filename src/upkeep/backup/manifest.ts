import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { backupManifestOf } from '../../broker/store/home-lock.js';
import type { Home } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';

const manifest = z.object({ version: z.literal(1), takenAt: z.iso.datetime() });

type Manifest = z.output<typeof manifest>;

/** It is empty while the backup is being written, which already keeps a service from starting there. */
export function writeManifest(backup: Home, takenAt?: string): void {
  const text = takenAt ? `${JSON.stringify({ version: 1, takenAt })}\n` : '';
  writeFileSync(backupManifestOf(backup), text, { flush: true });
}

export function readManifest(backup: Home): Manifest {
  const file = backupManifestOf(backup);
  const refuse = (problem: string): Refusal =>
    new Refusal('invalid-request', `${backup.root} ${problem}.`, { next: 'Name a folder that landgate backup made.' });
  if (!existsSync(file)) throw refuse('is not a backup: it has no backup.json');
  const text = readFileSync(file, 'utf8');
  if (text === '') throw refuse('is a backup that was never finished');
  try {
    return manifest.parse(JSON.parse(text));
  } catch {
    throw refuse('has a backup.json that is damaged, or from a newer Landgate');
  }
}
