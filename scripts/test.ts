import { spawnSync } from 'node:child_process';

/** Why the sandbox tests cannot run here, if they cannot. */
function sandboxObstacle(): string | undefined {
  const { status, error } = spawnSync('bwrap', '--unshare-all --ro-bind / / --proc /proc --dev /dev true'.split(' '));
  if (error) return 'bubblewrap is not installed';
  return status === 0 ? undefined : 'bubblewrap cannot make a sandbox on this machine';
}

const all = Boolean(process.env.LANDGATE_TEST_ALL);
const obstacle = all ? undefined : sandboxObstacle();
const args = ['run', ...(obstacle ? ['--exclude=**/*.sandbox.test.ts'] : []), ...process.argv.slice(2)];
const { status, error } = spawnSync('vitest', args, { stdio: 'inherit' });
if (error) throw error;
if (obstacle) console.log(`The *.sandbox.test.ts files were left out: ${obstacle}.`);
if (!all) console.log('The *.servers.test.ts files were left out: .ci/run installs their servers and runs them.');
process.exitCode = status ?? 1;
