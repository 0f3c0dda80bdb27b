import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { keepGit } from '../../src/git/kept-git.js';
import { mergeChange } from '../../src/git/merge.js';
import { treeOf } from '../../src/git/refs.js';
import { startGitInTurn } from '../../src/git/start-git.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { DEADLINES } from '../../src/protocol/limits.js';
import { until } from '../git-socket/queue/steered-gate.js';
import { makeSource, scratchFolder } from '../support/team.js';

const isAlive = (pid: number) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
const pass = (seconds: number) => vi.advanceTimersByTime(seconds * 1000);

function holdTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** A repository, and a `git` on PATH that runs a script in place of the next start of a command. */
async function rig() {
  const folder = scratchFolder();
  const source = await makeSource(join(folder, 'source'));
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const wrapper = `for word; do
    [ -f "${folder}/$word.fault" ] && mv "${folder}/$word.fault" "${folder}/$word.used" && . "${folder}/$word.used"
  done; exec '${real}' "$@"`;
  writeFileSync(join(folder, 'git'), `#!/bin/sh\n${wrapper}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    folder,
    source,
    gitDir: join(source.folder, '.git'),
    start: (await source.git('rev-parse', 'HEAD')) as CommitId,
    next: (command: string, script: string) => writeFileSync(join(folder, `${command}.fault`), script),
    struck: (command: string) => existsSync(join(folder, `${command}.used`)),
  };
}

test.each([
  ['rev-parse', DEADLINES.gitCommand],
  ['log', DEADLINES.gitCommand * 1.25],
  ['repack', DEADLINES.gitBulkCommand],
])('a suspended git %s is ended with its children after %i seconds', async (command, seconds) => {
  const { gitDir, next } = await rig();
  holdTheClock();
  next(command, 'sleep 600 & kill -STOP $!; echo $!; kill -STOP $$');
  const git = await startGitInTurn(gitDir, [command]);
  const child = Number(await once(git.stdout, 'data'));

  pass(seconds * 0.8);
  expect(git.stdout.destroyed).toBe(false);
  pass(seconds * 0.2 + 3);

  await expect(git.succeeded()).rejects.toMatchObject({ timedOut: true, killed: true });
  await until(() => expect([git.pid as number, child].filter(isAlive)).toEqual([]));
});

test('a kept git that stalls fails its request and those behind it in one deadline, and the next is answered', async () => {
  const { folder, gitDir, start, next } = await rig();
  holdTheClock();
  next('cat-file', `trap '' TERM; read -r _; echo $$ > ${folder}/pid; kill -STOP $$; exec sleep 600`);
  const stalled = Promise.allSettled([treeOf(gitDir, start), treeOf(gitDir, start)]);
  const pid = await until(() => Number(readFileSync(join(folder, 'pid'), 'utf8').match(/\d+/)![0]));

  pass(DEADLINES.gitCommand + 3);

  expect(await stalled).toMatchObject([{ reason: { timedOut: true } }, { reason: { timedOut: true, killed: false } }]);
  expect(isAlive(pid)).toBe(false);
  expect(await treeOf(gitDir, start)).toMatch(/^[0-9a-f]{40}$/);
});

test('a merge goes on when each of its gits is killed in mid-request, and a ref update is not repeated', async () => {
  const { source, gitDir, start, next, struck } = await rig();
  const onto = (await source.commit({ a: 'a' })) as CommitId;
  await source.git('checkout', '--quiet', '--detach', start);
  const commit = (await source.commit({ b: 'b' })) as CommitId;
  const tree = await source.git('merge-tree', onto, commit);
  const commands = ['cat-file', 'hash-object', 'merge-tree', 'update-ref'];
  for (const command of commands) next(command, 'read -r _; printf half; kill -KILL $$');

  expect(await mergeChange(gitDir, { base: start, commit }, onto)).toMatchObject({ clean: true, tree });
  const update = `start\nupdate refs/heads/main ${commit}\ncommit\n`;
  await expect(keepGit(gitDir, ['update-ref', '--stdin']).ask(update, 'commit: ok\n')).rejects.toMatchObject({
    killed: true,
    timedOut: false,
  });

  expect(commands.filter(struck)).toEqual(commands);
  expect(await source.git('rev-parse', 'main')).toBe(onto);
});
