import { firstBytes } from '../protocol/first-bytes.js';
import type { CommitId } from '../protocol/ids.js';
import { CUTS } from '../protocol/limits.js';
import { type GitOutput, NUL, readGit } from './reading/git-output.js';
import type { Identity } from './write-commit.js';

/** The start of each part of a commit. Nothing bounds a part, so the rest is passed over and never held. */
export interface CommitMessage {
  commit: CommitId;
  /** None for the first commit of a history. */
  parent: CommitId | undefined;
  author: Identity;
  coAuthors: Identity[];
  message: string;
  /** Whether `message` has its end, where the footers are. */
  hasEnd: boolean;
  cut: boolean;
}

const NAME_BYTES = 256;
const MOST_BYTES_PER_CHARACTER = 4;
const CO_AUTHOR = /^co-authored-by: ([^<>\n]+) <([^<>\n]+)>$/gim;
/** The trailers are asked for by themselves, since they lie beyond the cut of a long message. */
const FORMAT = '--format=%H %P%x00%an%x00%ae%x00%ad%x00%B%x00%(trailers:key=Co-authored-by)';

/** Git refuses to write a name that is empty once it has stripped the punctuation around it. */
export function hasUsableName({ name }: Identity): boolean {
  return /[^\s\p{Cc}.,:;<>"'\\]/u.test(name);
}

/** The commit's subject, up to so many characters. */
export async function readSubject(gitDir: string, commit: CommitId, length: number): Promise<string> {
  const start = await readGit(gitDir, ['log', '-1', '--format=%s', commit], (output) =>
    output.read(length * MOST_BYTES_PER_CHARACTER),
  );
  return start.toString().slice(0, length).trim();
}

async function nextMessage(output: GitOutput): Promise<CommitMessage> {
  let cut = false;
  const shorten = (text: string, bytes: number): string => {
    const start = firstBytes(text, bytes);
    cut ||= start !== text;
    return start;
  };
  const field = async (bytes: number): Promise<string> =>
    shorten((await output.field(NUL, bytes + MOST_BYTES_PER_CHARACTER)).toString(), bytes);

  const [commit, parent] = (await field(NAME_BYTES)).trim().split(' ') as [CommitId, CommitId?];
  const [name, email, date] = [await field(NAME_BYTES), await field(NAME_BYTES), await field(NAME_BYTES)];
  const start = (await output.field(NUL, CUTS.squashMessageBytes + MOST_BYTES_PER_CHARACTER)).toString();
  const [message, trailers] = [shorten(start, CUTS.squashMessageBytes), await field(CUTS.squashMessageBytes)];
  const coAuthors = [...`${message}\n${trailers}`.matchAll(CO_AUTHOR)].map(([, who = '', address = '']) => ({
    name: shorten(who, NAME_BYTES),
    email: shorten(address, NAME_BYTES),
  }));
  const author = { name, email, date: /^\d{1,10} [+-]\d{4}$/.test(date) ? date : undefined };
  return { commit, parent, author, coAuthors, message, hasEnd: message === start, cut };
}

async function* messagesIn(output: GitOutput): AsyncGenerator<CommitMessage> {
  while (!(await output.ended())) yield await nextMessage(output);
}

/** Gives `use` the commits that the revisions select, oldest first and without merges. A missing revision is ignored. */
export function readMessages<Result>(
  gitDir: string,
  revisions: string[],
  use: (commits: AsyncIterable<CommitMessage>) => Promise<Result>,
): Promise<Result> {
  const args = [
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-merges',
    '--date=raw',
    FORMAT,
    '--ignore-missing',
    '--stdin',
  ];
  return readGit(gitDir, args, (output) => use(messagesIn(output)), { input: `${revisions.join('\n')}\n` });
}
