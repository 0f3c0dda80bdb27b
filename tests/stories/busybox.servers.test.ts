import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newUser } from '../support/cli.js';

test("with BusyBox's tools first on PATH and a long path as the home, work fails, is mended and lands", async () => {
  const user = newUser();
  const tools = join(user.root, 'busybox');
  mkdirSync(tools);
  const busybox = execFileSync('sh', ['-c', 'command -v busybox'], { encoding: 'utf8' }).trim();
  for (const tool of execFileSync(busybox, ['--list'], { encoding: 'utf8' }).trim().split('\n'))
    symlinkSync(busybox, join(tools, tool));
  const home = join(user.root, 'long '.repeat(20).trim(), 'home');
  const shell = user.shell.with({ PATH: `${tools}:${user.shell.options.env.PATH}`, LANDGATE_HOME: home });
  const { token } = await shell.json('init', '--solo');
  const service = shell.start('serve', '--port', '0', '--json');
  onTestFinished(async () => {
    service.child.kill();
    await service.ended;
    await user.remove();
  });
  const { url } = JSON.parse((await service.printed(/\n/)).split('\n')[0] ?? '');
  const person = shell.with({ LANDGATE_URL: `unix:${join(home, 'landgate.sock')}`, LANDGATE_TOKEN: token });

  const run =
    'cp --help 2>&1 | head -n 1; ls kept; touch kept/mark; test ! -f bad || { echo FAIL bad >/dev/stderr; exit 1; }';
  const gate = { sandbox: 'none', caches: ['kept'], steps: [{ name: 'test', run }] };
  await person.json('call', 'add_project', JSON.stringify({ name: 'app', from: user.repository('app').cwd, gate }));
  const made = await person.json('call', 'create_token', '{"instance":"coder"}');
  const agent = shell.with({ LANDGATE_URL: url, LANDGATE_TOKEN: made.token });
  const coder = agent.in(await agent.landgate('workspace', 'open', 'app'));

  coder.write({ bad: '' });
  await coder.landgate('submit', '-m', 'Add a file');
  expect((await person.run('gate', 'try', 'T-1')).stdout).toContain('| FAIL bad');
  expect(await person.landgate('task', 'show', 'T-1')).toMatch(
    /^T-1 .*\nThe gate failed at step test, in G-1:\n {2}\| FAIL bad/,
  );
  expect(await person.landgate('decision', 'show', 'D-1')).not.toContain('recommended');
  expect(await coder.landgate('gate', 'log', 'T-1', '--search', 'busybox v')).toMatch(/^2: BusyBox v/);

  coder.git('mv', 'bad', 'good');
  await coder.landgate('submit', '-m', 'Mend it');
  await person.landgate('approve', 'T-1', '--yes', '--wait');
  await coder.landgate('sync');
  const tried = await person.json('gate', 'try', 'app');
  expect(await person.landgate('gate', 'log', tried.run)).toMatch(/^mark$/m);

  await person.landgate('backup', join(user.root, 'backup'));
  expect(existsSync(join(user.root, 'backup'))).toBe(true);
  await person.landgate('verify');
});
