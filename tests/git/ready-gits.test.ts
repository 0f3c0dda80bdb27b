import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { askReadyGit, endReadyGits } from '../../src/git/ready-git.js';
import { beforeEachGit } from '../git-socket/landing/plumbing.js';
import { until } from '../git-socket/queue/steered-gate.js';
import { scratchFolder, startTeam } from '../support/team.js';

/** A `git` that notes its id as it starts, and answers with that id and its input. It has been asked once. */
async function oneReady() {
  const folder = scratchFolder();
  beforeEachGit('echo $$ >> "$GIT_DIR/ids"; echo $$ "$(cat)"; exit');
  onTestFinished(() => endReadyGits(folder));
  const ask = (input: string) => askReadyGit(folder, ['merge-tree'], input);
  await ask('first');
  const ready = await until(() => Number(/^\d+\n(\d+)\n/.exec(readFileSync(join(folder, 'ids'), 'utf8'))![1]));
  return { ask, ready };
}

test('a git that was started ahead answers the next request, and no other', async () => {
  const { ask, ready } = await oneReady();

  const [second, third] = await Promise.all([ask('second'), ask('third')]);

  expect(second).toBe(`${ready} second\n`);
  expect(third).toMatch(new RegExp(`^(?!${ready} )\\d+ third\n$`));
});

test('a git that has died while it waited fails no request', async () => {
  const { ask, ready } = await oneReady();

  process.kill(-ready, 'SIGKILL');
  await until(() => expect(existsSync(`/proc/${ready}`)).toBe(false));

  expect(await ask('second')).toMatch(/^\d+ second\n$/);
});

test('a service that stops leaves no git waiting for a merge', async () => {
  const ids = join(scratchFolder(), 'ids');
  beforeEachGit(`case "$*" in *merge-tree*) echo $$ >> '${ids}' ;; esac`);
  const alive = () =>
    readFileSync(ids, 'utf8')
      .match(/\d+/g)!
      .filter((id) => existsSync(`/proc/${id}`));
  const team = await startTeam();
  const works = [await team.approved({ a: 'a' }), await team.approved({ b: 'b' })];
  for (const work of works) await team.land(work);
  await until(() => expect(alive()).toHaveLength(1));

  await team.stop();

  // Left alone, it would wait for a minute.
  await vi.waitFor(() => expect(alive()).toEqual([]), { timeout: 30_000 });
});
