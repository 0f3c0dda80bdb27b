import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { startCli } from '../support/cli.js';

/** The processes with that word in their command line. A zombie has none. */
function processesNaming(word: string) {
  return readdirSync('/proc').filter((entry) => {
    try {
      return readFileSync(`/proc/${entry}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

test.each(['bwrap', 'none'])('a killed service leaves no run behind, with the sandbox %s', async (sandbox) => {
  const cli = await startCli();
  onTestFinished(() => cli.remove());
  const file = join(cli.home, 'business.json');
  const business = JSON.parse(readFileSync(file, 'utf8'));
  // The first run starts a process that leaves its session, and stays. The second finds its note, and ends.
  const duration = `600.${process.pid}${sandbox.length}`;
  const command = `test -f note && exec echo again; touch note; (setsid sleep ${duration} &); printf '\\033[1mup\\033[0m\\n'; sleep ${duration}`;
  Object.assign(business.instances.coder, { command, wake: true });
  writeFileSync(file, JSON.stringify({ ...business, launch: { instances: ['coder'], sandbox } }));
  await cli.human.call('send_message', { to: 'coder', class: 'REQUEST', body: 'Begin' });
  const sleepers = () => processesNaming(`sleep\0${duration}`);
  await expect.poll(sleepers, { timeout: 60_000 }).toHaveLength(2);
  await cli.human.call('read_run_log', { run: 'R-1', wait: true });

  cli.service.child.kill('SIGKILL');

  await expect.poll(() => processesNaming(duration), { timeout: 60_000 }).toEqual([]);
  const { url } = await cli.serve('--home', cli.home, '--quiet');
  const call = connect({ url, token: cli.human.token });
  expect(await call('show_run', { run: 'R-2', wait: true })).toMatchObject({ state: 'done' });
  const human = cli.human.with({ LANDGATE_URL: url });
  expect(await human.landgate('runs')).toMatch(/R-2 +coder +done.*\nR-1 +coder +interrupted.*The service stopped/);
  expect(await human.landgate('runs', 'log', sandbox === 'none' ? 'coder' : 'r-1')).toBe(
    sandbox === 'none' ? 'again' : 'up',
  );
  expect(readdirSync(join(cli.home, 'scratch'))).toEqual([]);
});
