import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';
import { startService } from '../../src/server/start-service.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { scratchFolder } from '../support/team.js';

test('an approval that format 1 recorded passes the checks of a new landing', async () => {
  const folder = scratchFolder();
  const archive = shipped('tests', 'fixtures', 'homes', 'format-1.tar.gz');
  execFileSync('tar', ['--no-same-owner', '-xzf', archive, '-C', folder]);
  const tokens = JSON.parse(readFileSync(join(folder, 'tokens.json'), 'utf8'));
  const service = await startService({ home: join(folder, 'home'), port: 0 });
  onTestFinished(() => service.stop());
  const [person, lander] = ['human', 'merge-gate'].map((name) => connect({ url: service.url, token: tokens[name] }));
  // The stored home has no approved work outside the queue, so this takes its queued landing out.
  await person('cancel_landing', { landing: 'L-3' });
  await person('resume_branch', { project: 'app', branch: 'main' });

  const landing = await lander('land_work', { task: 'T-3', decision: 'D-3', wait: true });

  expect(landing).toMatchObject({ landing: 'L-4', state: 'landed' });
  expect((await verifyHome(join(folder, 'home'))).branches).toMatchObject([{ tip: landing.commit, gated: 2 }]);
});
