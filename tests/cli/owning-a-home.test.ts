import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { newUser } from '../support/cli.js';

let user: ReturnType<typeof newUser>;
beforeEach(() => {
  user = newUser();
});
afterEach(() => user.remove());

test('init saves a login that finds the service on any port, and never loses an earlier one', async () => {
  const first = await user.shell.json('init', '--home', 'first home');
  await user.shell.json('init', '--solo', '--home', 'second home');
  const service = await user.serve('--home', 'second home');

  expect(await user.shell.atTerminal().landgate('whoami')).toContain(`at ${service.url}, from the saved login`);
  const config = join(user.root, '.config/landgate');
  expect(statSync(join(config, 'login.json')).mode & 0o777).toBe(0o600);
  expect(
    readdirSync(config)
      .map((file) => readFileSync(join(config, file), 'utf8'))
      .join(),
  ).toContain(first.token);
  expect(await user.shell.refusal('serve', '--home', 'second home', '--port', '0')).toMatchObject({
    code: 'home-in-use',
  });

  service.child.kill('SIGINT');
  expect(await service.ended).toMatchObject({ status: 0 });
  expect(existsSync(join(user.root, 'second home/landgate.sock'))).toBe(false);
});

test('validate and doctor name what is wrong with no service running', async () => {
  const home = join(user.root, 'home');
  const shell = user.shell.with({ LANDGATE_HOME: home, LANDGATE_URL: `unix:${home}/landgate.sock` });
  await shell.landgate('init');
  expect(await shell.json('validate')).toMatchObject({ valid: true });
  const file = join(home, 'business.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('"arbiters"', '"arbiterz"'));
  chmodSync(home, 0o755);

  expect(await shell.refusal('validate')).toMatchObject({
    code: 'invalid-business',
    message: expect.stringContaining('arbiterz'),
  });
  const { status, stdout } = await shell.run('doctor');
  expect(status).toBe(3);
  expect(stdout).toMatch(
    /^ok +git here.*^failed +home folder .*700.*^failed +business file .*arbiterz.*^failed +service/ms,
  );
});

test("doctor runs the service's checks for a person, and tells an agent of the boundary", async () => {
  const { token } = await user.shell.json('init');
  await user.serve();
  const human = user.shell.with({ LANDGATE_TOKEN: token });
  user.repository('app');
  user.shell.write({ 'settings.json': '\uFEFF{"strategy": "squash", "gate": {"steps": [], "slots": 2}}\r\n' });
  expect(await human.run('project', 'add', 'app', '--from', 'app')).toMatchObject({ status: 2 });
  const flags = ['--settings', 'settings.json', '--gate', 'true', '--sandbox', 'none'];
  expect(await human.json('project', 'add', 'app', '--from', 'app', ...flags)).toMatchObject({
    strategy: 'squash',
    steps: ['test'],
  });

  expect(await human.landgate('doctor')).toMatch(/^ok .*push/m);
  const agent = user.shell.with({ LANDGATE_TOKEN: await human.landgate('token', 'create', 'coder') });
  expect(await agent.landgate('doctor')).toMatch(/^warning +boundary +This agent can write/m);
});
