import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useGitea } from '../forge/gitea.js';
import { ATTRIBUTES } from '../forge/lfs-pointer.js';
import { startTeam } from '../support/team.js';
import { startRedis, startWorker } from './worker-rig.js';

const newRepository = useGitea();

test("a worker reads a private LFS store with a token of its own, and never gets the service's", async () => {
  await startRedis();
  const { gitea, checkout, url } = await newRepository('art', ATTRIBUTES);
  await checkout.git('lfs', 'install', '--local');
  await checkout.commit({ 'model.bin': 'content\n' });
  await checkout.git('push', '--quiet', 'origin', 'main');
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: 'grep -x content model.bin' }], runner: { kind: 'workers' } },
    project: { from: url, lfsUrl: `${url}/info/lfs`, credential: { token: gitea.owner.token } },
  });
  const tokenFile = join(team.root, 'token.txt');
  writeFileSync(tokenFile, `${gitea.owner.token}\r\n`);
  const states = [];

  for (const flags of [[], ['--forge-token-file', tokenFile]]) {
    const worker = await startWorker(team, 'one', flags);
    states.push((await team.human.try_gate({ project: 'app', wait: true })).state);
    await worker.kill('SIGTERM');
  }

  expect(states).toEqual(['unavailable', 'green']);
});
