import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import { shipped } from '../../../src/protocol/home.js';
import { YES_OR_NO } from '../../support/team.js';

/** Numbers that no account has, so that neither user owns anything else. */
const [SERVICE, AGENT] = [61_001, 61_002];
const AS_ROOT = process.getuid?.() === 0 ? [] : ['sudo', '--non-interactive'];

function start([program = '', ...args]: string[]) {
  const child = spawn(program, args, { cwd: '/' });
  return { child, closed: once(child, 'close') };
}

async function attempt(command: string[]) {
  const { child, closed } = start(command);
  child.stdin.end();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
  return { ok: status === 0, stdout: stdout.trim(), stderr };
}

async function run(command: string[]) {
  const { ok, stdout, stderr } = await attempt(command);
  if (!ok) throw new Error(`${command.at(-1)}: ${stdout}\n${stderr}`);
  return stdout;
}

/** A service that one user runs, with the project app, and a clone that belongs to another user. */
async function installForTwo() {
  const root = mkdtempSync('/tmp/landgate-users-');
  onTestFinished(async () => {
    await run([...AS_ROOT, 'rm', '-rf', root]);
  });
  // This checkout, and Node itself, may lie where other users cannot read.
  const installed = join(root, 'landgate');
  mkdirSync(installed);
  const parts = ['bin', 'dist', 'hooks', 'migrations', 'roles', 'node_modules', 'package.json'];
  await run(['cp', '-R', ...parts.map((part) => shipped(part)), process.execPath, installed]);
  await run(['chmod', '-R', 'a+rX', installed]);
  chmodSync(root, 0o755);

  const shellOf = (id: number) => (script: string) => [
    ...AS_ROOT,
    ...`setpriv --reuid ${id} --regid ${id} --clear-groups env -i HOME=${root}/${id} PATH=/usr/local/bin:/usr/bin:/bin`.split(
      ' ',
    ),
    'sh',
    '-ec',
    `cd; landgate='${installed}/node ${installed}/bin/landgate.js'; ${script}`,
  ];
  const [asService, asAgent] = [shellOf(SERVICE), shellOf(AGENT)];
  for (const id of [SERVICE, AGENT]) {
    // Open to all, so that only what `init` does to the home keeps the agent out.
    await run([...AS_ROOT, 'sh', '-ec', `mkdir -m 755 ${root}/${id}; chown ${id}:${id} ${root}/${id}`]);
    await run(shellOf(id)('git config --global user.name coder; git config --global user.email coder@example.com'));
  }

  const home = `${root}/${SERVICE}/home`;
  await run(asService('git init -qb main source; git -C source commit -q --allow-empty -m Start'));
  const { token } = JSON.parse(await run(asService(`umask 0; $landgate init --home ${home} --json`)));
  // This process may not signal another user's, so the service is stopped by its own shell, when that one's input ends.
  const serving = `umask 0; exec 3<&0; (read -r _ <&3 || kill $$) & exec $landgate serve --home ${home} --port 0 --json --quiet`;
  const service = start(asService(serving));
  onTestFinished(async () => {
    service.child.stdin.end();
    await service.closed;
  });
  const [line] = await Promise.race([once(service.child.stdout, 'data'), service.closed]);
  const { url } = JSON.parse(String(line));
  const human = connect({ url, token });
  const gate = { steps: [{ name: 'test', run: 'sh check' }], sandbox: 'bwrap' as const };
  await human('add_project', { name: 'app', from: `${root}/${SERVICE}/source`, gate });
  const coder = (await human('create_token', { instance: 'coder' })).token;
  await run(asAgent(`git clone -q ${url.replace('//', `//coder:${coder}@`)}/git/app.git work`));

  const bare = `${home}/repos/app.git`;
  return {
    home,
    bare,
    human,
    coder: connect({ url, token: coder }),
    agent: (script: string) =>
      attempt(asAgent(`cd work; export LANDGATE_URL=${url} LANDGATE_TOKEN=${coder}; ${script}`)),
    tip: () => run(asService(`git --git-dir ${bare} rev-parse main`)),
    verify: () => run(asService(`$landgate verify --home ${home}`)),
  };
}

test('with the service as one Unix user and an agent as another, only a landing moves main', async () => {
  const { home, bare, human, coder, agent, tip, verify } = await installForTwo();
  const before = await tip();
  const steps = [
    `git rev-parse HEAD > ${bare}/refs/heads/main`,
    `git --git-dir ${bare} -c core.hooksPath=/dev/null update-ref refs/heads/main $(git rev-parse HEAD)`,
    `git push --receive-pack 'git -c core.hooksPath=/dev/null receive-pack' ${bare} HEAD:refs/heads/main`,
    'git rev-parse HEAD > /landgate/objects/../refs/heads/main',
    `echo >> ${home}/business.json`,
    `cat ${home}/landgate.db > /dev/null`,
  ];
  const check = steps.map((step, index) => `(${step}) && echo allowed ${index} || echo refused ${index}`).join('\n');
  const pushed = await agent(
    `cat > check <<'END'\n${check}\nEND\ngit add check; git commit -qm Work; git push origin HEAD:work`,
  );
  expect(pushed).toMatchObject({ ok: true });

  const routes: [string, RegExp][] = [
    ['git push origin HEAD:main', /landgate: protected-branch/],
    ['git push origin :main', /landgate: protected-branch/],
    [`git push ${bare} HEAD:main`, /does not appear to be a git repository/],
    [`git push file://${bare} HEAD:main`, /does not appear to be a git repository/],
    [
      `git push --receive-pack 'git -c core.hooksPath=/dev/null receive-pack' origin HEAD:main`,
      /landgate: protected-branch/,
    ],
    [steps[0], /Permission denied/],
    [steps[1], /not a git repository/],
    [steps[2], /does not appear to be a git repository/],
    [steps[4], /Permission denied/],
    [steps[5], /Permission denied/],
    [`LANDGATE_URL=unix:${home}/landgate.sock $landgate whoami`, /EACCES/],
    [`$landgate serve --home ${home} --port 0`, /landgate: home-invalid/],
  ];
  for (const [script, told] of routes) {
    expect(await agent(script), script).toMatchObject({ ok: false, stderr: expect.stringMatching(told) });
    expect(await tip(), script).toBe(before);
  }

  // The gate runs the agent's script as the service's user, before anyone has read it.
  const { task, candidate } = await coder('request_review', { project: 'app', branch: 'work' });
  await expect.poll(async () => (await coder('show_task', { task })).gate?.state, { timeout: 60_000 }).toBe('green');
  const { text: log } = await coder('read_gate_log', { run: 'G-1' });
  expect(log.match(/^(allowed|refused) \d/gm)).toEqual(steps.map((_, index) => `refused ${index}`));
  const raise = { ...YES_OR_NO, action: 'git.merge.protected' as const, target: task, domain: 'technical' };
  await expect(coder('raise_decision', raise)).rejects.toMatchObject({ code: 'role-cannot-land' });
  await human('give_verdict', { candidate, verdict: 'approve' });
  const { id: decision } = await human('raise_decision', raise);
  await human('resolve_decision', { decision, choice: 'yes' });
  await expect(coder('land_work', { task, decision })).rejects.toMatchObject({ code: 'decision-mismatch' });
  expect(await tip()).toBe(before);

  const { commit } = await human('land_work', { task, decision, wait: true });
  expect(await tip()).toBe(commit);
  expect(await verify()).toContain('1 landing, 1 with a green run');
}, 300_000);
