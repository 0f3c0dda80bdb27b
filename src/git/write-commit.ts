import type { CommitId, TreeId } from '../protocol/ids.js';
import { storeCommit } from './store-object.js';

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

export function writeCommit(gitDir: string, commit: NewCommit): Promise<CommitId> {
  return storeCommit(gitDir, commitText(commit));
}
