import type { CommitId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { CURSOR_BYTES, Cursors, fittingBytes, jsonBytes, listPage } from '../../protocol/pages.js';
import { type GitOutput, NUL, readGit } from './git-output.js';
import type { Round } from './round.js';

type Commits = Output<'list_commits'>;

const AUTHOR_BYTES = 200;
const LEAST_MESSAGE_BYTES = 200;
const DESCRIPTION_BYTES = 2000;
const LOG = ['log', '-z', '--reverse', '--topo-order', '--encoding=UTF-8', '--format=%H %P%x00%at%x00%an <%ae>%x00%B'];

async function* commitsIn(output: GitOutput, pageBytes: number): AsyncGenerator<Commits['commits'][number]> {
  while (!(await output.ended())) {
    const [commit, ...parents] = (await output.field(NUL)).toString().trim().split(' ') as [CommitId, ...CommitId[]];
    // A commit may claim a time that no Date can hold, for which toJSON gives null.
    const at = new Date(Number(await output.field(NUL)) * 1000).toJSON() ?? new Date(0).toJSON();
    const name = await output.field(NUL, AUTHOR_BYTES + 1);
    const author = name.toString('utf8', 0, fittingBytes(name, AUTHOR_BYTES));
    const head = { commit, parents, author, at, subject: '', body: '', clipped: false };
    const room = Math.max(pageBytes - jsonBytes(head) - 2 * CURSOR_BYTES, LEAST_MESSAGE_BYTES);
    const message = await output.field(NUL, room + 1);
    const length = fittingBytes(message, room);
    const [subject = '', ...body] = message.toString('utf8', 0, length).split('\n');
    yield { ...head, subject, body: body.join('\n').trim(), clipped: length < message.length };
  }
}

export async function listCommits(gitDir: string, round: Round, input: Input<'list_commits'>): Promise<Commits> {
  const range = `${round.base}..${round.commit}`;
  const { items, cursor } = await readGit(gitDir, [...LOG, range, '--'], (output) =>
    listPage(commitsIn(output, input.pageBytes), new Cursors('list_commits', range), input),
  );
  return { commits: items, cursor };
}

export function describeCommit(gitDir: string, commit: CommitId): Promise<Commits['commits'][number]> {
  return readGit(
    gitDir,
    [...LOG, '--no-walk', commit, '--'],
    async (output) => (await commitsIn(output, DESCRIPTION_BYTES).next()).value,
  );
}
