import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { afterAll, expect, test } from 'vitest';
import { ALL_GROUPS } from '../../src/cli/all-commands.js';
import { shipped } from '../../src/protocol/home.js';
import { BIN, newUser, startProgram } from '../support/cli.js';

const user = newUser();
const { shell } = user;
const noService = shell.with({ LANDGATE_URL: `unix:${join(user.root, 'none.sock')}`, LANDGATE_TOKEN: 'lga_x' });
afterAll(() => user.remove());

async function registered(groups = ALL_GROUPS) {
  const program = new Command('landgate').option('--json').exitOverride();
  for (const group of groups) (await group.load()).register(program);
  return program;
}

const everyCommand = (parent: Command): Command[] =>
  parent.commands.flatMap((child) => [child, ...everyCommand(child)]);
const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ` : '') + command.name();

function helpOf(command: Command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => void (help += text) }).outputHelp();
  return help;
}

test('the index names exactly the commands that each group registers', async () => {
  for (const group of ALL_GROUPS) {
    const names = (await registered([group])).commands.map((command) => command.name());
    expect(names.toSorted()).toEqual(group.commands.toSorted());
  }
});

test('every help has an example of that command, with options that exist', async () => {
  for (const command of everyCommand(await registered())) {
    const examples = /\nExamples?:\n(.*)/s.exec(helpOf(command))?.[1] ?? '';
    expect(examples, pathOf(command)).toContain(pathOf(command));
    const known = [
      '--json',
      ...[command, ...everyCommand(command)].flatMap(({ options }) => options.map((o) => o.long)),
    ];
    const own = examples.split('\n').filter((line) => line.trim().startsWith(pathOf(command)));
    for (const flag of own.join(' ').match(/(?<= )--[a-z-]+/g) ?? []) expect(known, pathOf(command)).toContain(flag);
  }
});

test('wrong usage exits 2, and under --json is an error object', async () => {
  const missing = await shell.run('task', 'close', 'T-1');
  expect(missing).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('--reason') });
  expect(await shell.run('sumbit')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean submit'),
  });

  const { status, stdout } = await shell.run('task', 'priority', 'T-1', 'high', '--json');
  expect(status).toBe(2);
  expect(JSON.parse(stdout).error).toMatchObject({
    code: 'wrong-usage',
    message: expect.stringContaining('whole number'),
  });
});

test('help and the version exit 0', async () => {
  expect(await shell.landgate('--help')).toMatch(/submit.*approve.*Example:/s);
  expect(await shell.landgate('help', 'land')).toContain('landgate land T-1 --decision D-1');
  expect(await shell.landgate('--version')).toBe(JSON.parse(readFileSync(shipped('package.json'), 'utf8')).version);
});

test('no service exits 3', async () => {
  const { status, stdout } = await noService.run('whoami', '--json');
  expect(status).toBe(3);
  expect(JSON.parse(stdout).error).toMatchObject({
    code: 'service-unreachable',
    next: expect.stringContaining('serve'),
  });
});

test('no caller, a malformed token and a malformed URL are refused with a next step', async () => {
  expect(await shell.refusal('whoami')).toMatchObject({
    code: 'invalid-token',
    next: expect.stringContaining('login'),
  });
  expect(await noService.with({ LANDGATE_TOKEN: 'a\nb' }).refusal('whoami')).toMatchObject({ code: 'invalid-token' });
  expect(await noService.with({ LANDGATE_URL: 'nonsense' }).refusal('whoami')).toMatchObject({
    code: 'invalid-request',
  });
});

test('a command that only calls the service loads one bundle', async () => {
  const coverage = join(user.root, 'loaded');
  await startProgram([process.execPath, BIN, 'whoami'], noService.with({ NODE_V8_COVERAGE: coverage }).options).ended;
  const scripts = readdirSync(coverage).flatMap(
    (file) => JSON.parse(readFileSync(join(coverage, file), 'utf8')).result,
  );
  const files = scripts.flatMap(({ url }) => (url.startsWith('file:') ? url.split('/').at(-1) : []));
  expect(files).toEqual(['landgate.js', 'quick-login.cjs']);
});
