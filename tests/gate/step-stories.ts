import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gateLogPath } from '../../src/gate/gate-log.js';
import { clearScratch } from '../../src/gate/leftovers.js';
import { gateRig } from './gate-rig.js';

function commandLine(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** A script that leaves three children: a plain one, one in a session of its own, and one there with no environment. */
function strays() {
  const seconds = `100.${randomInt(1e9)}`;
  const child = `sh -c 'echo >> up; exec sleep ${seconds}'`;
  return {
    script: `: > up; ${child} & setsid ${child} & setsid env -i ${child} & until [ $(wc -l < up) = 3 ]; do :; done; echo started`,
    alive: () => readdirSync('/proc').filter((pid) => commandLine(pid) === `sleep\0${seconds}\0`).length,
  };
}

/** What holds for a run both with and without the sandbox. */
export function stepStories(sandbox) {
  // Without a sandbox the last processes have been sent SIGKILL when the run ends, and take a moment to go.
  const expectNoneAlive = async ({ alive }) =>
    sandbox === 'none' ? vi.waitFor(() => expect(alive()).toBe(0), 20_000) : expect(alive()).toBe(0);

  test('steps run in order on one checkout and stop at the first failure', async () => {
    const outcome = await gateRig(sandbox).run({
      steps: [
        { name: 'build', run: 'cp change.txt built' },
        { name: 'test', run: 'cat built; echo broken > /dev/stderr; exit 3' },
        { name: 'pack', run: 'echo packed' },
      ],
    });

    expect(outcome).toMatchObject({ state: 'red', failedStep: 'test', printed: ['change', 'broken'] });
    expect(outcome.steps).toMatchObject([{ state: 'passed' }, { state: 'failed', attempts: 1 }]);
    expect(outcome.logTail).toMatch(/broken\nlandgate: step test exited with 3$/);
  });

  test('git works in the checkout, which holds files that an archive would drop', async () => {
    const rig = gateRig(sandbox, { '.gitattributes': 'change.txt export-ignore\n' });
    rig.git('tag', '-a', '-m', 'First', 'v1', rig.base);

    const outcome = await rig.run(`set -e; git status --porcelain; cat change.txt; git rev-parse HEAD origin/main
      git describe --abbrev=0; git diff --name-only $LANDGATE_BASE -- '*.txt'
      git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m Own; git branch -f main`);

    expect(outcome).toMatchObject({ state: 'green', printed: ['change', rig.commit, rig.base, 'v1', 'change.txt'] });
    expect(rig.git('rev-parse', 'main')).toBe(rig.commit);
  });

  test("a step gets its variables and none of the service's", async () => {
    vi.stubEnv('LANDGATE_TOKEN', 'lgp_of-the-service');
    onTestFinished(() => vi.unstubAllEnvs());
    const rig = gateRig(sandbox);
    const steps = [{ name: 'test', run: 'env', env: { B: 'of the step', LANDGATE_SLOT: '9' } }];

    const { printed, log } = await rig.run({ env: { A: 'of the gate', B: 'of the gate' }, steps }, { slot: 2 });

    const own = ['A=of the gate', 'B=of the step', 'CI=true', 'LANDGATE_TASK=T-1', 'LANDGATE_SLOT=2'];
    expect(printed).toEqual(
      expect.arrayContaining([...own, `LANDGATE_BASE=${rig.base}`, `LANDGATE_COMMIT=${rig.commit}`]),
    );
    expect(log).not.toContain('lgp_');
  });

  test('children that a step leaves behind end with it', async () => {
    const children = strays();

    expect(await gateRig(sandbox).run(children.script)).toMatchObject({ state: 'green', printed: ['started'] });
    await expectNoneAlive(children);
  });

  test('a step that hangs times out, loses its children, and is torn down', async () => {
    const children = strays();
    const run = `trap '' TERM; ${children.script}; wait`;

    const outcome = await gateRig(sandbox).run({
      run,
      timeoutSeconds: 1,
      retries: 2,
      teardown: 'echo $LANDGATE_RESULT',
    });

    expect(outcome).toMatchObject({ state: 'timeout', failedStep: 'test', steps: [{ state: 'timeout', attempts: 1 }] });
    expect(outcome.printed.at(-1)).toBe('timeout');
    await expectNoneAlive(children);
  });

  test('a cancel ends every child, and the teardown still runs', async () => {
    const rig = gateRig(sandbox);
    const children = strays();
    const cancel = new AbortController();
    const running = rig.run({ run: `${children.script}; wait`, teardown: 'echo $LANDGATE_RESULT' }, {}, cancel.signal);
    await vi.waitFor(() => expect(children.alive()).toBe(3), 20_000);
    await rig.printed('G-1', 'started');

    cancel.abort();

    expect(await running).toMatchObject({ state: 'cancelled', printed: ['started', 'cancelled'] });
    await expectNoneAlive(children);
  });

  test('a cancel at any moment of the start ends the run', async () => {
    const rig = gateRig(sandbox);
    for (let delay = 0; delay < 100; delay += 7) {
      expect(await rig.run('sleep 600', {}, AbortSignal.timeout(delay))).toMatchObject({ state: 'cancelled' });
    }
  });

  test('no child outlives a service that is killed, and the next start runs the teardown in the same checkout', async () => {
    const rig = gateRig(sandbox);
    const children = strays();
    const teardown = 'echo $LANDGATE_RESULT, $(wc -l < up) up, $KEY';
    const env = { KEY: { value: 'a secret key' } };
    const job = JSON.stringify(rig.job({ run: `${children.script}; wait`, teardown, env }));
    const service = spawn(process.execPath, ['tests/gate/run-one-job.js', rig.home.root, job]);
    onTestFinished(() => void service.kill('SIGKILL'));
    await rig.printed('G-1', 'started');
    await vi.waitFor(() => expect(children.alive()).toBe(3), 20_000);

    service.kill('SIGKILL');
    await once(service, 'exit');

    await vi.waitFor(() => expect(children.alive()).toBe(0), 20_000);
    await clearScratch(rig.home);
    await clearScratch(rig.home);
    expect(readFileSync(gateLogPath(rig.home, 'G-1'), 'utf8').match(/^cancelled.*/gm)).toEqual([
      'cancelled, 3 up, ***',
    ]);
  });
}
