import { expect, test } from 'vitest';
import { startGitHub } from './github.js';
import { startFollowing } from './pull-request-story.js';
import { PATIENCE } from './upstream.js';

async function startStaged(more = {}) {
  const github = await startGitHub();
  const gate = { steps: [{ name: 'ci', run: 'true' }], runner: { kind: 'staging', checks: ['test', 'lint'] }, ...more };
  const team = await startFollowing(github, { gate, pollSeconds: 1 });
  const staged = async (run: string) => {
    const look = () => github.bare.git('for-each-ref', '--format=%(objectname)', `refs/heads/landgate/${run}`);
    await expect.poll(look, PATIENCE).not.toBe('');
    return look();
  };
  const checkRun = (head_sha: string, name: string, conclusion: string | null) => {
    const run = {
      head_sha,
      name,
      conclusion,
      status: conclusion ? 'completed' : 'in_progress',
      html_url: `https://example.com/${name}`,
    };
    github.state.checkRuns.push(run);
    return run;
  };
  return { github, team, staged, checkRun };
}

test('named checks of the forge are the result, and those of an earlier gate run are not', async () => {
  const { github, team, staged, checkRun } = await startStaged();
  const work = await team.approved({ 'a.txt': 'a' });
  const first = team.land(work).catch((error) => error);
  const commit = await staged('G-1');
  checkRun(commit, 'test', 'success');
  checkRun(commit, 'lint', 'skipped');
  expect(await first).toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining('skipped or cancelled lint'),
  });

  const second = team.land(work);
  const again = await staged('G-2');
  expect(await github.bare.git('show', '--no-patch', '--format=%s', commit, again)).toBe('Gate run G-1\nGate run G-2');
  checkRun(again, 'unnamed', 'failure');
  checkRun(again, 'test', 'success');
  const twin = checkRun(again, 'test', null);
  github.state.statuses.push({ sha: again, context: 'lint', state: 'success' });
  await expect
    .poll(async () => (await team.human.read_gate_log({ run: 'G-2' })).text, PATIENCE)
    .toContain('has passed test, lint');
  expect(await team.human.show_gate_run({ run: 'G-2' })).toMatchObject({ state: 'running' });
  Object.assign(twin, { conclusion: 'success', status: 'completed' });
  const landed = await second;
  expect(await team.bare.git('rev-parse', `${landed.commit}^{tree}`)).toBe(
    await github.bare.git('rev-parse', `${again}^{tree}`),
  );
  expect((await team.human.check_health()).checks).toContainEqual(
    expect.objectContaining({ name: 'app: runner', state: 'ok' }),
  );

  const third = team.land(await team.approved({ 'b.txt': 'b' })).catch((error) => error);
  checkRun(await staged('G-3'), 'test', 'failure');
  expect(await third).toMatchObject({ code: 'gate-failed' });
  expect((await team.human.show_gate_run({ run: 'G-3' })).failureLines).toContain('test (https://example.com/test)');
});

test('a check that never starts is no fault of the change', async () => {
  const { team, staged, checkRun } = await startStaged({ timeoutSeconds: 3 });
  const landing = team.land(await team.approved({ 'a.txt': 'a' })).catch((error) => error);
  checkRun(await staged('G-1'), 'test', 'success');
  expect(await landing).toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining('no check named lint'),
  });
});
