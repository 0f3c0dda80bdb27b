import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startRedis, startWorker } from '../runners/worker-rig.js';
import { startTeam } from '../support/team.js';
import { writeFiles } from './gate-rig.js';

test("a worker's cache holds nothing of a red run, and the worker says why it has no sandbox", async () => {
  await startRedis();
  const run = 'cp *.js out; test ! -e out/bad.js';
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run }], caches: ['out'], sandbox: 'none', runner: { kind: 'workers' } },
  });
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  const denied = `${bwrap} --unshare-user --disable-userns --cap-drop ALL --dev-bind / / ${bwrap}`;
  writeFiles(team.root, { 'denied/bwrap': `#!/bin/sh\nexec ${denied} "$@"\n` });
  const worker = await startWorker(team, 'ant', [], { PATH: `${join(team.root, 'denied')}:${process.env.PATH}` });

  await team.land(await team.approved({ 'first.js': '' }));
  await expect(team.land(await team.approved({ 'bad.js': '' }))).rejects.toMatchObject({ code: 'gate-failed' });

  expect(await team.land(await team.approved({ 'innocent.js': '' }))).toMatchObject({ state: 'landed' });
  const { stdout, stderr } = await worker.kill('SIGTERM');
  expect(stdout + stderr).toContain('No further user namespace may be made here');
});
