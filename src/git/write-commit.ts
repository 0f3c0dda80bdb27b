import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { sharedGit } from './kept-git.js';

export interface Identity {
  name: string;
  email: string;
  /** Seconds and zone, as git writes them; default: now. */
  date?: string;
}

const LANDGATE_IDENTITY: Identity = { name: 'Landgate', email: 'landgate@localhost' };

export interface NewCommit {
  tree: TreeId;
  parents: CommitId[];
  message: string;
  author?: Identity;
}

function identityLine({ name, email, date = `${Math.floor(Date.now() / 1000)} +0000` }: Identity): string {
  const [who, address] = [name, email].map((part) => part.replace(/[<>\n\0]/g, '').trim());
  return `${who} <${address}> ${date}`;
}

/** The commit as git stores it. */
function commitText({ tree, parents, message, author = LANDGATE_IDENTITY }: NewCommit): string {
  return [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${identityLine(author)}`,
    `committer ${identityLine(LANDGATE_IDENTITY)}`,
    '',
    message.replaceAll('\0', ''),
  ].join('\n');
}

export async function storeObject(gitDir: string, type: 'commit' | 'tree', text: string | Buffer): Promise<string> {
  // A kept `hash-object` takes file names only. Git reads a quoted one as C does, which covers a newline in the path.
  const file = resolve(gitDir, `tmp_commit_${randomUUID()}`);
  const quoted = `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  try {
    writeFileSync(file, text);
    const hasher = sharedGit(gitDir, ['hash-object', '-w', '-t', type, '--no-filters', '--stdin-paths']);
    return (await hasher.ask(`${quoted}\n`, '\n')).trim();
  } catch (error) {
    throw error instanceof GitFailure ? error : new GitFailure('hash-object', (error as Error).message, 1);
  } finally {
    rmSync(file, { force: true });
  }
}

export const storeCommit = async (gitDir: string, text: string): Promise<CommitId> =>
  (await storeObject(gitDir, 'commit', text)) as CommitId;

export function writeCommit(gitDir: string, commit: NewCommit): Promise<CommitId> {
  return storeCommit(gitDir, commitText(commit));
}
