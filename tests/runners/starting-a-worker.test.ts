import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort } from '../../scripts/free-port.js';
import { lockHome } from '../../src/broker/store/home-lock.js';
import { homeAt } from '../../src/protocol/home.js';
import { startWorker, type WorkerOptions } from '../../src/runners/worker/start-worker.js';
import { startTeam } from '../support/team.js';

test('a worker that cannot do its work says why at the start, and never repeats the password', async () => {
  const team = await startTeam();
  const as = async (instance: string, url = team.url) => ({ connection: { url, token: await team.tokenOf(instance) } });
  const folder = join(team.root, 'worker');
  const redis = `redis://:sesame@127.0.0.1:${await freePort()}`;
  const usual = { ...(await as('runner')), redis, folder, name: 'one', pool: 'default', concurrency: 1, tell() {} };
  const refusalOf = (change: Partial<WorkerOptions>) =>
    startWorker({ ...usual, ...change }).catch((refusal) => `${refusal.code}: ${refusal.message}`);

  expect(await refusalOf({ redis: ':sesame@localhost' })).toMatch(/^invalid-request: (?!.*sesame).*redis:\/\//);
  expect(await refusalOf(await as('human'))).toContain("must not hold a person's token");
  expect(await refusalOf(await as('coder'))).toContain('coder is not granted gate.report');
  expect(await refusalOf(await as('runner', `unix:${team.home.socket}`))).toContain('fetches over HTTP');
  expect(await refusalOf({ folder: team.home.root })).toContain('is the home of a service');
  team.source.write({ 'scratch/notes.txt': 'mine' });
  expect(await refusalOf({ folder: team.source.folder })).toContain('is neither empty nor');
  expect(readdirSync(join(team.source.folder, 'scratch'))).toEqual(['notes.txt']);
  expect(await refusalOf({})).toMatch(/^gate-unavailable: (?!.*sesame).*ECONNREFUSED/);
  const unlock = lockHome(homeAt(folder));
  expect(await refusalOf({})).toMatch(/^home-in-use/);
  unlock();
});
