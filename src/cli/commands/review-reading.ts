import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command, integer } from '../command.js';
import { type Lines, note, quoted, show, table, wantsJson } from '../output.js';
import { wholeOf } from '../paging.js';
import { pagesOf, readDiff } from '../read-candidate.js';
import { call } from '../service.js';
import { diffSummary, printDiff } from '../views/diff.js';

interface Flags {
  base?: boolean;
  asText?: boolean;
  base64?: boolean;
  since?: string;
  stat?: boolean;
  raw?: boolean;
  fromLine?: number;
  recursive?: boolean;
  regex?: boolean;
  ignoreCase?: boolean;
}

const BASE = ['--base', 'read the tree from before the change'] as const;
const AS_TEXT = ['--as-text', 'show the content of binary files too'] as const;

function sideOf({ base }: Flags): 'base' | 'candidate' {
  return base ? 'base' : 'candidate';
}

function only(paths: string[]): string[] | undefined {
  return paths.length > 0 ? paths : undefined;
}

async function diff(candidate: string, paths: string[], { since, stat, raw, asText }: Flags): Promise<void> {
  const whole = await readDiff({ candidate, since, paths: only(paths), filesOnly: stat, asText });
  if (wantsJson || stat) show(whole, diffSummary);
  else if (raw && !process.stdout.isTTY) process.stdout.write(whole.patch);
  else printDiff(whole);
}

async function file(id: string, path: string, flags: Flags): Promise<void> {
  const { fromLine, asText, base64 } = flags;
  const request = { ...(await pagesOf(id)), path, side: sideOf(flags), fromLine, asText, base64 };
  const whole = await wholeOf(['text'], (cursor) => call('read_file', { ...request, cursor }));
  note([whole.kind === 'symlink' && 'This is a symbolic link, to:', whole.note]);
  show(whole, ({ text }) => text.replace(/\r?\n$/, ''));
}

async function files(id: string, path: string | undefined, flags: Flags): Promise<void> {
  const request = { ...(await pagesOf(id)), path, side: sideOf(flags), recursive: flags.recursive };
  show(await wholeOf(['files'], (cursor) => call('list_files', { ...request, cursor })), (whole) =>
    table(whole.files.map((entry) => [entry.kind, entry.bytes, entry.path])),
  );
}

async function search(id: string, pattern: string, paths: string[], flags: Flags): Promise<void> {
  const { regex, ignoreCase } = flags;
  const request = { ...(await pagesOf(id)), pattern, paths: only(paths), side: sideOf(flags), regex, ignoreCase };
  show(await wholeOf(['matches'], (cursor) => call('search_files', { ...request, cursor })), ({ matches }) =>
    matches.map(({ path, line, text }) => oneLine(`${path}:${line}: ${text}`)),
  );
}

function commitLines({ commits }: Output<'list_commits'>): Lines {
  return commits.map(({ commit, author, subject, body }) => [
    oneLine(`${shortCommit(commit)} ${subject} (${author})`),
    quoted(body),
  ]);
}

/** The subcommands of `review` that read a candidate with no checkout. */
export function registerReading(review: Command): void {
  command(
    review,
    'diff <candidate> [paths...]',
    'Show exactly the change that would land',
    'review diff T-1/1',
    'review diff T-1/2 --since T-1/1 src',
  )
    .option('--since <candidate>', 'only what the author changed after this earlier round')
    .option('--stat', 'only the list of files')
    .option(...AS_TEXT)
    .option('--raw', 'into a file or a pipe: the patch alone, with control characters as they are')
    .action(diff);

  command(review, 'file <candidate> <path>', 'Show one file of a candidate', 'review file T-1/1 src/login.ts')
    .option(...BASE)
    .option(...AS_TEXT)
    .option('--base64', 'its exact bytes, in Base64')
    .option('--from-line <n>', 'start at this line', integer)
    .action(file);

  command(review, 'files <candidate> [folder]', "List a candidate's files, changed or not", 'review files T-1/1 src')
    .option(...BASE)
    .option('--no-recursive', 'name folders, and leave out what they hold')
    .action(files);

  command(
    review,
    'search <candidate> <pattern> [paths...]',
    "Search a candidate's files",
    'review search T-1/1 TODO src',
  )
    .option(...BASE)
    .option('-E, --regex', 'the pattern is an extended regular expression')
    .option('-i, --ignore-case', 'for ASCII letters')
    .action(search);

  command(review, 'commits <candidate>', 'List the commits that a candidate adds', 'review commits T-1/1').action(
    async (id: string) => {
      const request = await pagesOf(id);
      show(await wholeOf(['commits'], (cursor) => call('list_commits', { ...request, cursor })), commitLines);
    },
  );
}
