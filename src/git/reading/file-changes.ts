import { GITLINK_MODE } from '../gitlinks.js';
import { mergeChange } from '../merge.js';
import { gitLines, runGit } from '../start-git.js';
import { CONFLICT_NOTE, KEPT_NOTE } from './notes.js';
import type { Round } from './round.js';

/** A file as it is on one side of a change. */
export interface Version {
  name: Buffer;
  mode: string;
  object: string;
  bytes: number;
}

export interface FileChange {
  /** The new name, or the old one of a deleted file. */
  name: Buffer;
  before?: Version;
  after?: Version;
  /** Git's letter: A, D, M, R or T. */
  letter: string;
  /** Of a rename, in percent. */
  similarity: number;
  note?: string;
}

const NO_FILE = '000000';
const KEPT_LISTS = 8;
const KEPT_MILLISECONDS = 60_000;

async function fillSizes(gitDir: string, changes: FileChange[]): Promise<void> {
  const blobs = changes
    .flatMap(({ before, after }) => [before, after])
    .filter((version): version is Version => version !== undefined && version.mode !== GITLINK_MODE);
  const input = blobs.map(({ object }) => `${object}\n`).join('');
  const sizes = await gitLines(gitDir, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input });
  for (const [index, blob] of blobs.entries()) blob.bytes = Number(sizes[index]);
}

export async function compareTrees(
  gitDir: string,
  from: string,
  to: string,
  renames: '--find-renames' | '--no-renames' = '--find-renames',
): Promise<FileChange[]> {
  const args = ['diff-tree', '-r', '-z', '--raw', renames, '--ignore-submodules=none', from, to];
  // Latin-1 keeps every byte of a name that is not UTF-8.
  const fields = (await runGit(gitDir, args)).stdout.toString('latin1').split('\0');
  const version = (name: Buffer, mode = NO_FILE, object = ''): Version | undefined =>
    mode === NO_FILE ? undefined : { name, mode, object, bytes: 0 };
  const changes: FileChange[] = [];
  for (let index = 0; fields[index]; index++) {
    const [oldMode, mode, oldObject, object, status = ''] = (fields[index] ?? '').slice(':'.length).split(' ');
    const oldName = Buffer.from(fields[++index] ?? '', 'latin1');
    const name = status.startsWith('R') ? Buffer.from(fields[++index] ?? '', 'latin1') : oldName;
    const [before, after] = [version(oldName, oldMode, oldObject), version(name, mode, object)];
    changes.push({ name, before, after, letter: status.charAt(0), similarity: Number(status.slice(1)) });
  }
  await fillSizes(gitDir, changes);
  return changes;
}

/** Compares the round with the earlier one as it would be on the same base, which leaves out what the tip brought. */
async function compareRounds(gitDir: string, round: Round, since: Round): Promise<FileChange[]> {
  if (since.base === round.base) return compareTrees(gitDir, since.commit, round.commit);
  const replayed = await mergeChange(gitDir, since, round.base);
  const changes = await compareTrees(gitDir, replayed.tree, round.commit);
  const unseen = new Set(replayed.conflicts);
  for (const change of changes) if (unseen.delete(change.name.toString())) change.note = CONFLICT_NOTE;
  if (unseen.size === 0) return changes;
  // Some conflicts leave no markers, such as an edit to a file that the tip deleted. Keeping that file is a choice too.
  const kept = (await compareTrees(gitDir, round.base, round.commit)).filter(({ name }) => unseen.has(name.toString()));
  return [...changes, ...kept.map((change) => ({ ...change, note: KEPT_NOTE }))];
}

const recent = new Map<string, FileChange[]>();

/** Finding renames can take seconds, so the list is kept while its pages are being read. */
export async function fileChanges(gitDir: string, round: Round, since?: Round): Promise<FileChange[]> {
  const key = JSON.stringify([gitDir, round.base, round.commit, since?.base, since?.commit]);
  const known = recent.get(key);
  if (known) return known;
  const changes = await (since ? compareRounds(gitDir, round, since) : compareTrees(gitDir, round.base, round.commit));
  for (const oldest of [...recent.keys()].slice(0, 1 - KEPT_LISTS)) recent.delete(oldest);
  recent.set(key, changes);
  setTimeout(() => recent.delete(key), KEPT_MILLISECONDS).unref();
  return changes;
}
