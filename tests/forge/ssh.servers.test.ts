import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Shell, startProgram } from '../support/cli.js';
import { Checkout, startTeam } from '../support/team.js';
import { startSshd } from './sshd.js';
import { landFiles, mirrorBecomes } from './upstream.js';

async function startWithSshd() {
  const team = await startTeam({ instances: { 'coder-2': 'coder' } });
  const sshd = await startSshd(join(team.root, 'sshd'));
  const shell = new Shell({ cwd: team.root, env: process.env });
  const person = shell.with({
    LANDGATE_TOKEN: await team.tokenOf('human'),
    XDG_CONFIG_HOME: join(team.root, `Ann's "config" $HOME`),
  });

  /** Authorizes a new key as the manual says, and clones with it. */
  async function cloneAs(instance: string, url = team.url, remote = `${sshd.host}:app.git`) {
    const key = sshd.newKey(instance);
    const line = await person.with({ LANDGATE_URL: url }).landgate('ssh', 'authorize', instance, key.file);
    sshd.allow(line);
    await new Checkout(team.root).git('clone', '--config', `core.sshCommand=${key.ssh.join(' ')}`, remote, instance);
    const ssh = (asked: string) => startProgram([...key.ssh, sshd.host, asked], shell.options);
    return Object.assign(new Checkout(join(team.root, instance)), { line, ssh });
  }

  return { team, sshd, cloneAs };
}

test('over SSH a working branch is accepted and main is refused, under the rules of HTTP', async () => {
  const { team, sshd, cloneAs } = await startWithSshd();
  const coder = await cloneAs('coder');
  const other = await cloneAs('coder-2', `unix:${team.home.socket}`, `ssh://${sshd.host}/git/app`);
  const tip = await team.tip();
  const commit = await coder.commit({ 'large.bin': randomBytes(3_000_000) });

  expect(await coder.attempt('push', 'origin', 'HEAD:main')).toMatchObject({
    ok: false,
    stderr: expect.stringContaining('landgate: protected-branch'),
  });
  expect(await team.tip()).toBe(tip);
  expect((await coder.attempt('push', '-o', 'submit', 'origin', 'HEAD:fix')).stderr).toContain('submitted T-1/1');
  expect(await team.tip('fix')).toBe(commit);

  await other.commit({ 'b.txt': 'b' });
  expect((await other.attempt('push', '--force', 'origin', 'HEAD:fix')).stderr).toContain('landgate: not-owner');
  const { events } = await team.human.read_trail({ kind: 'action.refused' });
  expect(events.map(({ actor, body }) => [actor, body.code])).toEqual([
    ['coder', 'protected-branch'],
    ['coder-2', 'not-owner'],
  ]);

  const work = await team.coder.request_review({ project: 'app', branch: 'fix' });
  await other.git('-c', 'protocol.version=0', 'fetch', 'origin', work.ref);
  expect(await other.git('rev-parse', 'FETCH_HEAD')).toBe(commit);
  await team.land(await team.approve({ ...work, branch: 'fix' }));
  await coder.git('pull', '--ff-only');
  expect(await coder.git('rev-parse', 'HEAD')).toBe(await team.tip());
});

test('a key is good for git alone, and only while its token is and the service runs', async () => {
  const { team, sshd, cloneAs } = await startWithSshd();
  const coder = await cloneAs('coder');
  const failureOf = async (...args: string[]) => {
    const { ok, stderr } = await coder.attempt(...args);
    return !ok && stderr;
  };
  const [, tokenFile = ''] = /(\w+\.json)/.exec(coder.line) ?? [];
  const { token } = JSON.parse(readFileSync(join(team.root, `Ann's "config" $HOME/landgate/ssh`, tokenFile), 'utf8'));
  expect(coder.line).not.toContain(token);

  expect(await coder.ssh('echo hello').ended).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('This key acts as coder (coder), and only for git fetch and push'),
  });
  expect(await failureOf('ls-remote', `${sshd.host}:absent.git`)).toContain('landgate: not-found');
  expect(await failureOf('ls-remote', `${sshd.host}:${team.bare.folder}`)).toContain('only for git fetch and push');

  await team.stop();
  expect(await failureOf('fetch')).toContain('The Landgate service did not answer');
  await team.restart();
  await coder.git('fetch');

  const session = coder.ssh("git-upload-pack 'app.git'");
  await session.printed(/refs\/heads\/main/);
  const { tokens } = await team.human.list_tokens();
  await team.human.revoke_token({ id: tokens.find(({ label }) => label?.startsWith('ssh '))!.id });
  expect((await session.ended).stderr).toContain('ended the session');
  expect(await failureOf('fetch')).toContain('landgate: invalid-token');
});

test("a mirror over SSH uses the keys of the service's user", async () => {
  const { team, sshd } = await startWithSshd();
  const key = sshd.newKey('deploy');
  vi.stubEnv('GIT_SSH_COMMAND', key.ssh.join(' '));
  onTestFinished(() => void vi.unstubAllEnvs());
  const upstream = new Checkout(join(team.root, 'upstream.git'));
  await team.source.git('init', '--bare', upstream.folder);

  await team.human.set_forge({ project: 'app', mirror: { url: `${sshd.host}:${upstream.folder}`, pollSeconds: 1 } });
  await mirrorBecomes(team, { state: 'failing', failure: expect.stringContaining('Permission denied') });
  sshd.allow(readFileSync(key.file, 'utf8'));
  const commit = await landFiles(team, { 'a.txt': 'a' });
  await mirrorBecomes(team, { state: 'current' });
  expect(await upstream.git('rev-parse', 'main')).toBe(commit);
});
