import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RepositoryLock } from '../../../src/git-socket/repository/repository-lock.js';
import { scratchFolder } from '../../support/team.js';

test('other programs see the lock during each turn of a line, and have it back after the last, even one that fails', async () => {
  const gitDir = join(scratchFolder(), 'app.git');
  const lock = new RepositoryLock('app', gitDir, console);
  const isSeen = async () => existsSync(`${gitDir}.lock`);
  const fail = () => Promise.reject(new Error('No'));

  const turns = await Promise.allSettled([isSeen, fail, isSeen, fail].map((work) => lock.run(work)));

  expect(turns).toMatchObject([{ value: true }, { status: 'rejected' }, { value: true }, { status: 'rejected' }]);
  expect([await isSeen(), await lock.run(isSeen), await isSeen()]).toEqual([false, true, false]);
});
