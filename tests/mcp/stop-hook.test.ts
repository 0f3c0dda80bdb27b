import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { shellWord } from '../../src/cli/output.js';
import { shipped } from '../../src/protocol/home.js';
import { BIN, startCli } from '../support/cli.js';

test("the manual's stop hook holds an agent back only while something waits on it", async () => {
  const cli = await startCli();
  onTestFinished(() => cli.remove());
  const coder = await cli.as('coder');
  const [, settings = ''] = /```json\n(.*?)```/s.exec(readFileSync(shipped('docs', 'agents.md'), 'utf8')) ?? [];
  const { command } = JSON.parse(settings).hooks.Stop[0].hooks[0];
  const script = `landgate() { ${shellWord(process.execPath)} ${shellWord(BIN)} "$@"; }; ${command}`;
  const stop = () => spawnSync('sh', ['-c', script], { ...coder.options, encoding: 'utf8' });

  expect(stop().status).toBe(0);
  await cli.human.call('send_message', { to: 'coder', class: 'REQUEST', body: 'Mend the login form' });
  expect(stop()).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('waits on you') });
  await cli.human.call('revoke_instance', { instance: 'coder' });
  expect(stop().status).toBe(0);
});
