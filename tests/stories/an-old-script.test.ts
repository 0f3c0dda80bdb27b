import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { shipped } from '../../src/protocol/home.js';
import { scratchFolder } from '../support/team.js';

/** A built checkout of another commit, to see that the script passes there too. */
const PACKAGE = process.env.LANDGATE_UNDER_TEST ?? shipped();

test("a script for the first release's commands and client runs unchanged", async () => {
  const cwd = scratchFolder();
  for (const folder of ['bin', 'node_modules']) mkdirSync(join(cwd, folder));
  symlinkSync(join(PACKAGE, 'bin', 'landgate.js'), join(cwd, 'bin', 'landgate'));
  symlinkSync(PACKAGE, join(cwd, 'node_modules', 'landgate'));
  const env = { ...isolatedEnv(cwd), PATH: join(cwd, 'bin') + delimiter + process.env.PATH };

  const script = shipped('tests', 'fixtures', 'first-release', 'land-a-change.sh');
  const { stdout } = await promisify(execFile)('sh', [script], { cwd, env });

  expect(stdout.trim().split('\n')).toEqual([
    'T-1/1',
    'landgate: protected-branch',
    '+fixed',
    'D-1',
    '1 decision-not-approved',
    'landed',
    '2 wrong-usage',
    'T-2/1 D-2 cto landed',
    'true decision-consumed true',
    'landing.queued L-1, landing.landed L-1, landing.queued L-2, landing.landed L-2',
    'true',
    'Add more (T-2)',
    'Fix the login form (T-1)',
    'Start',
    '3 service-unreachable',
  ]);
});
