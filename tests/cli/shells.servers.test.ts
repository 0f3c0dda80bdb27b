import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { killable } from '../runners/worker-rig.js';
import { BIN, startProgram } from '../support/cli.js';
import { startTeam } from '../support/team.js';

test.each([
  ['bash', ['--norc'], 'eval "$(landgate completion bash)"'],
  ['zsh', ['-f'], 'bindkey -e; autoload compinit; compinit -u; source <(landgate completion zsh)'],
  ['fish', ['--private'], 'landgate completion fish | source'],
])('Tab in %s completes a command, a task, a choice and a file', async (shell, flags, setUp) => {
  const team = await startTeam();
  await team.human.task_create({ project: 'app', title: 'Mend: $(touch ran) `touch ran`' });
  mkdirSync(join(team.root, 'bin'));
  symlinkSync(BIN, join(team.root, 'bin', 'landgate'));
  writeFileSync(join(team.root, 'settings.json'), '');
  const own = isolatedEnv(team.root);
  // With this folder there, fish starts no scan of the manual pages.
  mkdirSync(join(team.root, '.local/share/fish/generated_completions'), { recursive: true });
  const caller = { LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const env = { ...own, ...caller, PATH: `${team.root}/bin:${own.PATH}`, TERM: 'dumb' };
  const { child, printed, ended } = killable(startProgram([shell, ...flags], { cwd: team.root, env, terminal: true }));
  child.stdin.write(`${setUp}; echo set''up\n`);
  await printed(/setup/);

  const lines = {
    'task sho\tT\t': 'task show T-1',
    'project add app --strategy sq\t--settings sett\t': 'project add app --strategy squash --settings settings.json',
  };
  for (const [index, [typed, completed]] of Object.entries(lines).entries()) {
    // Ctrl-A turns the completed line into the arguments of echo.
    child.stdin.write(`landgate ${typed} end''${index}\u0001echo \n`);
    expect(await printed(new RegExp(`end${index}`))).toContain(`landgate ${completed} end${index}`);
  }
  child.stdin.write('test -e ran\nexit\n');
  expect((await ended).status).toBe(1);
});
