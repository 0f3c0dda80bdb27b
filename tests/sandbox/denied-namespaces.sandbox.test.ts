import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sandboxProblem } from '../../src/sandbox/probe.js';
import { temporaryFolder, writeFiles } from '../gate/gate-rig.js';
import { startTeam } from '../support/team.js';

const BWRAP = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
const ENCLOSED = `${BWRAP} --unshare-user --dev-bind / /`;

/** Has the real bubblewrap start inside `enclosure`. */
function encloseBubblewrap(enclosure: string): void {
  const folder = temporaryFolder();
  writeFiles(folder, { 'bin/bwrap': `#!/bin/sh\nexec ${enclosure} ${BWRAP} "$@"\n` });
  vi.stubEnv('PATH', `${join(folder, 'bin')}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test('where user namespaces are denied, adding a project, the doctor and a gate run name the same cause', async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'true' }], sandbox: 'bwrap' } });
  encloseBubblewrap(`${ENCLOSED} --disable-userns --cap-drop ALL`);

  const problem = (await sandboxProblem()) ?? '';
  const refusal = await team.human.add_project({ name: 'lib', gate: { steps: [] } }).catch((error) => error);
  const { checks } = await team.human.check_health({});

  expect(problem).toMatch(/^No further user namespace may be made here.*Start Landgate outside that sandbox/);
  expect(refusal).toMatchObject({ code: 'gate-unavailable', message: expect.stringContaining(problem) });
  expect(`${refusal.message} ${refusal.next}`).not.toMatch(/install/i);
  expect(checks).toContainEqual({ name: 'sandbox', state: 'failed', detail: expect.stringContaining(problem) });
  await expect(team.land(await team.approved({ a: 'a' }))).rejects.toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining(problem),
  });
});

test('only where bubblewrap is missing is the cure to install it', async () => {
  vi.stubEnv('PATH', temporaryFolder());

  const problem = await sandboxProblem().finally(() => vi.unstubAllEnvs());

  expect(problem).toMatch(/^bubblewrap is not installed.*apt install bubblewrap/);
});
