import { Command } from 'commander';
import { afterAll, expect, test } from 'vitest';
import { ALL_GROUPS } from '../../src/cli/all-commands.js';
import { answerHelp } from '../../src/cli/help.js';
import { newUser } from '../support/cli.js';

const user = newUser();
const { shell } = user;
afterAll(() => user.remove());

const pathsUnder = (parent: Command): string[][] =>
  parent.commands.flatMap((child) => [[child.name()], ...pathsUnder(child).map((path) => [child.name(), ...path])]);

test('help with the names of any command gives the help of that command', async () => {
  let printed = '';
  const program = new Command('landgate').exitOverride().configureOutput({ writeOut: (text) => (printed += text) });
  for (const group of ALL_GROUPS) (await group.load()).register(program);
  const paths = pathsUnder(program);
  expect(paths).toContainEqual(['project', 'add']);

  for (const path of paths) {
    printed = '';
    expect(() => answerHelp(program, ['help', ...path])).toThrow(expect.objectContaining({ exitCode: 0 }));
    expect(printed).toMatch(new RegExp(`^Usage: landgate ${path.join(' ')}[ |]`));
  }
  for (const line of ['worker --name help', 'task show help', 'gate try help --help', 'project add -- help'])
    expect(() => answerHelp(program, line.split(' ')), line).not.toThrow();
});

test('each way to ask gives the same help', async () => {
  const ways = ['project add --help', 'help project add', 'project help add'];
  const [wanted, ...others] = await Promise.all(ways.map((way) => shell.landgate(...way.split(' '))));
  expect(others).toEqual([wanted, wanted]);
});

test.each(['help bogus', 'help project bogus', 'help land bogus', 'project bogus --help'])(
  '`landgate %s` is wrong usage',
  async (line) => {
    const { status, stdout } = await shell.run(...line.split(' '), '--json');
    expect(status).toBe(2);
    expect(JSON.parse(stdout).error).toMatchObject({ message: expect.stringContaining("unknown command 'bogus'") });
  },
);
