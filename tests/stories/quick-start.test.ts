import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { converse, newcomer } from '../cli/up/up-rig.js';
import { BIN, startProgram } from '../support/cli.js';

test("the README's quick start lands an agent's change, line by line", async () => {
  const user = newcomer();
  const app = user.repository('src/app', { Makefile: 'check:\n\ttest -f Makefile\n' });
  mkdirSync(join(user.root, 'bin'));
  symlinkSync(BIN, join(user.root, 'bin', 'landgate'));
  const shell = user.shell.with({ PATH: `${join(user.root, 'bin')}:${process.env.PATH}` });
  const block = /## Guard your own repository.*?```sh\n(.*?)```/s.exec(readFileSync(shipped('README.md'), 'utf8'));
  const [setUp, agents, persons] = (block?.[1] ?? '').trim().split('\n\n') as [string, string, string];

  const up = await converse(shell, ['sh', '-ec', setUp]);
  expect(up).toMatchObject({ status: 0, stdout: expect.stringMatching(/make check.*The gate passes on the tip/s) });

  const agent = await startProgram(['sh', '-ec', agents], shell.in(app.cwd).options).ended;
  expect(agent, agent.stderr).toMatchObject({ status: 0, stdout: expect.stringMatching(/T-1\/1\n$/) });

  const person = await converse(shell, ['sh', '-ec', persons]);
  expect(person).toMatchObject({ status: 0, stdout: expect.stringMatching(/Mend the login.*\+fixed.*has stopped/s) });
  expect(readFileSync(join(app.cwd, 'login.txt'), 'utf8')).toBe('fixed\n');
  expect(app.git('log', '-1', '--format=%B')).toContain('Landgate-Candidate: T-1/1');
  expect(app.git('status', '--porcelain')).toBe('');
  expect(existsSync(user.home.address)).toBe(false);
});
