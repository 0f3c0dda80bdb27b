import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ALL_GROUPS } from '../../src/cli/all-commands.js';
import { complete } from '../../src/cli/complete.js';
import { startTeam } from '../support/team.js';

test('commands, options, choices and the ids of the service are completed', async () => {
  const team = await startTeam();
  await team.approved({ a: 'a' });
  vi.stubEnv('LANDGATE_URL', team.url);
  vi.stubEnv('LANDGATE_TOKEN', await team.tokenOf('human'));
  vi.spyOn(process, 'cwd').mockReturnValue(team.root);
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const program = new Command('landgate').option('--json');
  for (const group of ALL_GROUPS) (await group.load()).register(program);
  const offered = async (line: string) => (await complete(program, line.split(' '))).map(({ word }) => word).join(' ');

  const expected = {
    wor: 'workspace worker',
    '--json gate ': 'try explain suggest show log help',
    'help gate l': 'log',
    'serve --tls': '--tls-cert --tls-key',
    'gate log --j': '--json',
    'serve --home ': '',
    'project add app --strategy ': 'merge squash rebase',
    'project add app --strategy = s': 'squash',
    'completion ': 'bash zsh fish',
    'land t': 'T-1',
    'land --decision D-1 ': 'T-1',
    'land T-1 ': '',
    'land T-1 --decision ': 'D-1',
    'review approve ': 'T-1/1',
    'token create merge': 'merge-gate',
    'branch pause ': 'app',
    'nonsense ': '',
  };
  const lines = await Promise.all(Object.keys(expected).map(async (line) => [line, await offered(line)]));
  expect(Object.fromEntries(lines)).toEqual(expected);

  await team.stop();
  expect(await offered('land ')).toBe('');
});
