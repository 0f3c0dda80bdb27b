import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { newUser } from '../support/cli.js';

const APP = {
  '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
  'package.json': '{ "name": "app", "scripts": { "test": "node --test" } }\n',
  'package-lock.json': '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }\n',
  'login.test.js': "require('assert').match(require('fs').readFileSync('login.txt', 'utf8'), /mended/);\n",
  'login.txt': 'broken\n',
};

const user = newUser();
afterAll(() => user.remove());

test('a team of roles takes a change from a refused push to one landing', async () => {
  const source = user.repository('app', APP);
  const home = join(user.root, 'H');
  const { token } = await user.shell.json('init', '--home', home);
  const service = await user.serve('--home', home);
  const as = (own: string) => user.shell.with({ LANDGATE_URL: service.url, LANDGATE_TOKEN: own });
  const human = as(token);
  const gate = ['--gate', 'npm ci && npm test'];
  expect(await human.landgate('project', 'add', 'app', '--from', 'app', ...gate)).toContain('landgate gate try app');
  const instance = async (name: string) => as(await human.landgate('token', 'create', name));
  const [coder, reviewer, mergeGate, cto] = await Promise.all([
    instance('coder'),
    instance('reviewer'),
    instance('merge-gate'),
    instance('cto'),
  ]);

  const work = coder.in(await coder.landgate('workspace', 'open', 'app'));
  work.git('switch', '-c', 'fix-login');
  const commit = work.commit({ 'login.txt': 'mended\n' }, 'Mend the login');
  const push = await work.tryGit('push', 'origin', 'HEAD:main');
  expect(push).toMatchObject({ status: 1, stderr: expect.stringContaining('remote: landgate: protected-branch: ') });
  expect(await work.landgate('submit')).toBe('T-1/1');

  const checkout = reviewer.in(await reviewer.landgate('review', 'fetch', 'T-1/1'));
  expect(checkout.cwd).not.toBe(work.cwd);
  expect(checkout.git('rev-parse', 'HEAD')).toBe(commit);
  checkout.git('fetch', 'origin', 'refs/candidates/T-1/1');
  expect(checkout.git('rev-parse', 'FETCH_HEAD')).toBe(commit);
  expect(await reviewer.landgate('review', 'diff', 'T-1/1')).toContain('-broken\n+mended');
  expect(await reviewer.landgate('review', 'approve', 'T-1/1')).toBe('reviewer approves T-1/1');

  expect(await mergeGate.landgate('decision', 'raise', 'git.merge.protected', 'T-1', '--domain', 'technical')).toBe(
    'D-1',
  );
  expect(await mergeGate.refusal('land', 'T-1', '--decision', 'D-1')).toMatchObject({ code: 'decision-not-approved' });
  expect(await cto.landgate('decision', 'resolve', 'D-1', 'yes')).toContain('D-1 is approved');
  const landed = await mergeGate.landgate('land', 't-1', '--decision', 'd-1');

  work.git('fetch', 'origin');
  const tip = work.git('rev-parse', 'origin/main');
  expect(work.git('rev-parse', `${tip}^1`, `${tip}^2`).split('\n')).toEqual([source.git('rev-parse', 'HEAD'), commit]);
  expect(landed).toContain(`landed T-1/1 on app:main as ${tip.slice(0, 7)}`);
  const again = await mergeGate.run('land', 'T-1', '--decision', 'D-1');
  expect(again.status).toBe(1);
  expect(again.stderr).toContain(`decision-consumed: D-1 landed T-1 as ${tip.slice(0, 7)}`);
  expect(await human.landgate('trail', 'T-1')).toMatch(/merge-gate +action\.refused .*code=decision-consumed/);

  expect(await human.landgate('gate', 'log', 'T-1')).toMatch(/pass 1/);
  expect(await human.json('doctor')).toMatchObject({ ok: true });

  service.child.kill('SIGTERM');
  expect(await service.ended).toMatchObject({ status: 0 });
  expect(await human.run('whoami')).toMatchObject({ status: 3 });
});
