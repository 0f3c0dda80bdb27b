import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, newUser, type Shell, startProgram } from '../support/cli.js';

const APP = {
  '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
  'package.json': '{ "name": "app", "scripts": { "test": "grep mended login.txt" } }\n',
  'package-lock.json': '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }\n',
  'login.txt': 'broken\n',
};

/** A shell at a terminal. It has a network of its own, so the default port is free and nobody else's. */
function openTerminal({ options }: Shell) {
  const isolation = '--dev-bind / / --unshare-net --die-with-parent'.split(' ');
  const { child, ended, printed } = startProgram(['bwrap', ...isolation, 'script', '-qec', 'sh', '/dev/null'], options);
  let seen = 0;

  async function type(line: string, until = /\[exit \d+\]/) {
    child.stdin.write(`${line}\n`);
    const output = (await printed(new RegExp(`^[^]{${seen},}${until.source}`))).slice(seen);
    seen += output.length;
    return output;
  }

  async function run(command: string) {
    const output = await type(`${command}; echo "[exit $?]"`);
    expect(output).toContain('[exit 0]');
    return output;
  }

  async function close() {
    child.kill('SIGKILL');
    await ended;
  }
  return { type, run, printed, close };
}

test('one person with agents needs seven commands, and no flag or variable beyond them', async () => {
  const user = newUser();
  onTestFinished(() => user.remove());
  const source = user.repository('src/app', APP);
  const agent = source.in(join(user.root, 'agent'));
  source.git('worktree', 'add', '--detach', agent.cwd);
  mkdirSync(join(user.root, 'bin'));
  symlinkSync(BIN, join(user.root, 'bin/landgate'));
  const terminal = openTerminal(user.shell.with({ PATH: `${join(user.root, 'bin')}:${process.env.PATH}` }));
  onTestFinished(terminal.close);

  expect(await terminal.run('landgate init --solo')).toContain('Your login is saved');
  const serving = await terminal.type('landgate serve 2>serve.log & echo "job $!"', /job \d+\s/);
  onTestFinished(() => void process.kill(Number(/job (\d+)/.exec(serving)?.[1]), 'SIGKILL'));
  await terminal.printed(/listening on http:\/\/127\.0\.0\.1:7420/);
  await terminal.run("landgate project add app --from ~/src/app --gate 'npm ci && npm test'");
  await terminal.run('cd agent && landgate attach app --as coder-1');

  const commit = agent.commit({ 'login.txt': 'mended\n' }, 'Mend the login');
  expect(await terminal.run('landgate submit')).toContain('T-1/1\r\n');

  await expect.poll(() => terminal.run('cd && landgate inbox'), { timeout: 60_000 }).toContain('landgate approve T-1');
  expect(await terminal.type('landgate approve T-1; echo "[exit $?]"', /\[y\/N\]/)).toMatch(/-broken.*\+mended/s);
  expect(await terminal.type('y')).toMatch(/You approved T-1\/1.*\[exit 0\]/s);

  const bare = source.in(join(user.root, '.local/share/landgate/home/repos/app.git'));
  await expect.poll(() => bare.git('show', 'main:login.txt'), { timeout: 100_000, interval: 250 }).toBe('mended');
  expect(bare.git('rev-parse', 'main^2')).toBe(commit);
  expect(await terminal.run('landgate inbox')).not.toContain('T-1');
}, 240_000);
