import type { Input, Output } from '../../protocol/operations/operations.js';
import { Cursors, characterStart, listPage } from '../../protocol/pages.js';
import { Refusal } from '../../protocol/refusal.js';
import { GitFailure } from '../git-failure.js';
import { isWithin, pathspecs, shownPath, treePath } from './file-names.js';
import { type GitOutput, NEWLINE, NUL, readGit } from './git-output.js';
import { type Round, sideOf } from './round.js';
import { requirePaths } from './tree-entries.js';

type Found = Output<'search_files'>;
type Match = Found['matches'][number];

const SEARCH_SECONDS = 30;
const EXCERPT_BYTES = 300;
const BYTES_BEFORE_MATCH = 100;

async function readExcerpt(output: GitOutput, column: number): Promise<Pick<Match, 'text' | 'clipped'>> {
  const skipped = column > EXCERPT_BYTES - BYTES_BEFORE_MATCH ? column - BYTES_BEFORE_MATCH : 0;
  await output.skip(skipped);
  const bytes = await output.field(NEWLINE, EXCERPT_BYTES + 1);
  const start = skipped > 0 ? characterStart(bytes, 3) : 0;
  const end = characterStart(bytes, Math.min(bytes.length, EXCERPT_BYTES));
  return { text: bytes.toString('utf8', start, end), clipped: start + skipped > 0 || end < bytes.length };
}

/** Git prints `COMMIT:NAME`, the line and the column, each ended by a NUL, and then the text. */
async function* matchesIn(output: GitOutput, paths: Set<string>): AsyncGenerator<Match> {
  while (!(await output.ended())) {
    const place = await output.field(NUL);
    const name = place.subarray(place.indexOf(':') + 1);
    const line = Number(await output.field(NUL));
    const excerpt = await readExcerpt(output, Number(await output.field(NUL)));
    if (isWithin(name, paths)) yield { path: shownPath(name), line, ...excerpt };
  }
}

export async function searchFiles(gitDir: string, round: Round, input: Input<'search_files'>): Promise<Found> {
  const side = sideOf(round, input.side);
  const paths = (input.paths ?? []).map(treePath);
  await requirePaths(gitDir, [side], paths);
  const question = [
    input.regex ? '--extended-regexp' : '--fixed-strings',
    ...(input.ignoreCase ? ['--ignore-case'] : []),
    '-e',
    input.pattern,
    side.commit,
  ];
  const args = ['grep', '-z', '--text', '--line-number', '--column', ...question, ...pathspecs(paths)];
  const cursors = new Cursors('search_files', question, paths);
  const signal = AbortSignal.timeout(SEARCH_SECONDS * 1000);
  try {
    const { items, cursor } = await readGit(
      gitDir,
      args,
      (output) => listPage(matchesIn(output, new Set(paths)), cursors, input),
      { answers: [1], signal },
    );
    return { matches: items, cursor };
  } catch (error) {
    if (signal.aborted) {
      throw new Refusal('limit-exceeded', `The search took more than ${SEARCH_SECONDS} seconds.`, {
        next: 'Use a simpler pattern, or name fewer paths.',
      });
    }
    const cause = error instanceof GitFailure && /^fatal: -e option, '.*': (.*)/s.exec(error.stderr)?.[1];
    if (cause) throw new Refusal('invalid-request', `The pattern is not a POSIX extended expression: ${cause}.`);
    throw error;
  }
}
