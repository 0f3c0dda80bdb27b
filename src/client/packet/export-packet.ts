import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Change } from '../../git/merge.js';
import { runGit } from '../../git/start-git.js';
import type { Call, Connection } from '../../protocol/client.js';
import { taskOrCandidate } from '../../protocol/fields.js';
import { type CandidateId, type CommitId, taskOf } from '../../protocol/ids.js';
import { parseInput } from '../../protocol/parse-input.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { changedPaths } from './changed-paths.js';
import { formatManifest, MANIFEST_FILE } from './manifest.js';
import { projectCheckout } from './project-checkout.js';
import { BASE_FILE, PATCH_FILE } from './read-packet.js';

interface ExportOptions {
  connection: Connection;
  /** A candidate, or a task for its latest round. */
  candidate: string;
  /** The folder to write to. */
  packet: string;
}

interface ExportedPacket {
  path: string;
  candidate: CandidateId;
  base: CommitId;
  commit: CommitId;
}

/** Writes a change as a packet, and overwrites nothing. */
export async function writePacket(gitDir: string, { base, commit }: Change, path: string): Promise<void> {
  const taken = [BASE_FILE, PATCH_FILE, MANIFEST_FILE].map((name) => join(path, name)).find(existsSync);
  if (taken) throw new Refusal('already-exists', `${taken} exists.`, { next: 'Export to another folder.' });
  const manifest = formatManifest(await changedPaths(gitDir, base, commit));
  await mkdir(path, { recursive: true }).catch((error: Error) => {
    throw new Refusal('invalid-request', `${path} cannot be made a folder: ${error.message}.`);
  });
  const format = ['--patch', '--binary', '--full-index', '--find-renames', `--output=${join(path, PATCH_FILE)}`];
  await runGit(gitDir, ['diff-tree', '-r', ...format, base, commit], { cwd: path });
  await writeFile(join(path, BASE_FILE), `${base}\n`);
  await writeFile(join(path, MANIFEST_FILE), manifest);
}

export async function exportPacket(call: Call, folder: string, options: ExportOptions): Promise<ExportedPacket> {
  const id = parseInput(taskOrCandidate, options.candidate, 'candidate');
  const { task, project, rounds, candidate: latest } = await call('show_task', { task: taskOf(id) });
  const { candidate, base, commit, ref } =
    rounds.find((round) => round.candidate === (id === task ? latest : id)) ?? notFound('candidate', id);
  const { tree, remote } = await projectCheckout(call, folder, options.connection, project);
  await remote.fetch(`+${ref}:${ref}`);
  const path = resolve(folder, options.packet);
  await writePacket(tree.checkout.gitDir, { base, commit }, path);
  return { path, candidate, base, commit };
}
