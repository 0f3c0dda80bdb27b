import { randomUUID } from 'node:crypto';
import { GitFailure } from '../git-failure.js';
import { sharedGit } from '../kept-git.js';

export async function objectBytes(gitDir: string, id: string): Promise<number> {
  const answer = await sharedGit(gitDir, ['cat-file', '--batch-check=%(objectsize)']).ask(`${id}\n`, '\n');
  if (!/^\d+\n$/.test(answer)) throw new GitFailure('cat-file', answer.trim(), 1);
  return Number(answer);
}

/** All of an object, with no spawn. Ask for its size first. */
export async function readObject(gitDir: string, id: string): Promise<Buffer> {
  // Git answers a name that it does not know by repeating it. No file can guess this one.
  const end = `end-${randomUUID()}`;
  const answer = await sharedGit(gitDir, ['cat-file', '--batch']).askBytes(`${id}\n${end}\n`, `${end} missing\n`);
  const start = answer.indexOf('\n') + 1;
  const size = answer.toString('latin1', 0, start - 1).split(' ')[2];
  if (size === undefined) throw new GitFailure('cat-file', `cannot read ${id}`, 1);
  return answer.subarray(start, start + Number(size));
}
