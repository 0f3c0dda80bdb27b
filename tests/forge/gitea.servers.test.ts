import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { GiteaUser, LocalGitea } from '../../scripts/local-gitea.js';
import { codeBlock, codeSpan } from '../../src/forge/pulls/markdown.js';
import { startCli } from '../support/cli.js';
import { type Files, startTeam } from '../support/team.js';
import { asForge } from './gitea-pulls.js';
import { useGitea } from './gitea.js';
import { authorSees, HOSTILE, playStory, startStory } from './pull-request-story.js';
import { landFiles, mirrorBecomes, PATIENCE } from './upstream.js';

const newRepository = useGitea();
type Repository = Awaited<ReturnType<typeof newRepository>>;

async function openPullRequest({ gitea, checkout, path }: Repository, head: string, files: Files) {
  await checkout.git('fetch', '--quiet', 'origin');
  await checkout.git('checkout', '--quiet', '-B', head, 'origin/main');
  await checkout.commit(files);
  await checkout.git('push', '--quiet', 'origin', head);
  const open = () => gitea.owner.api<{ number: number }>('POST', `${path}/pulls`, { head, base: 'main', title: head });
  // Gitea learns of a pushed branch through a queue.
  await expect.poll(() => gitea.owner.api('GET', `${path}/branches/${head}`), PATIENCE).toBeTruthy();
  return (await open()).number;
}

let landgate: Promise<GiteaUser> | undefined;
/** Its token has only the rights that the manual asks for. */
const landgateAt = (gitea: LocalGitea) =>
  (landgate ??= gitea.addUser('landgate', '--access-token-scopes', 'write:repository,write:issue'));

async function applyManualsRule({ gitea, path }: Repository) {
  const manual = readFileSync(new URL('../../docs/forge.md', import.meta.url), 'utf8');
  const [rule = ''] = /\{\s+"rule_name"[^}]+\}/.exec(manual) ?? [];
  await gitea.owner.api('POST', `${path}/branch_protections`, JSON.parse(rule));
}

function filesHolding(folder: string, text: string) {
  return (readdirSync(folder, { recursive: true }) as string[])
    .map((path) => join(folder, path))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(text))
    .map((file) => relative(folder, file));
}

test('import from Gitea, land, outlast an outage, and bring in what was merged there', {
  timeout: 300_000,
}, async () => {
  const repository = await newRepository('story');
  const { gitea, url, path } = repository;
  const cli = await startCli();
  onTestFinished(() => cli.remove());
  const [{ human }, coder] = [cli, await cli.as('coder')];
  const mirror = async () => (await human.call('show_mirror', {})).mirrors[0];
  const add = [
    'project',
    'add',
    'app',
    '--from',
    url,
    '--mirror',
    url,
    '--poll',
    '2',
    '--no-gate',
    '--sandbox',
    'none',
  ];

  expect(await human.refusal(...add)).toMatchObject({ code: 'import-failed' });
  writeFileSync(join(cli.root, 'token.txt'), `\uFEFF${gitea.owner.token}\r\n`);
  await human.landgate(...add, '--forge-token-file', 'token.txt');
  const workspace = coder.in(await coder.landgate('workspace', 'open', 'app'));
  const land = async (name: string) => {
    workspace.git('switch', '--create', name, 'origin/main');
    workspace.commit({ [name]: name });
    return (await cli.land(await workspace.landgate('submit'))).commit;
  };

  const first = await land('one');
  await expect.poll(mirror, PATIENCE).toMatchObject({ state: 'current' });
  expect(await repository.tip()).toBe(first);

  await gitea.stop();
  await land('two');
  const third = await land('three');
  await expect.poll(mirror, PATIENCE).toMatchObject({ state: 'failing' });
  const outage = await human.landgate('status');
  expect(outage).toMatch(/main is 2 landings behind.*FAILING/s);
  await gitea.start();
  await expect.poll(repository.tip, PATIENCE).toBe(third);

  const pull = await openPullRequest(repository, 'by-hand', { 'theirs.txt': 'x' });
  // Gitea refuses until it has tried the merge in the background.
  await expect.poll(() => gitea.owner.api('POST', `${path}/pulls/${pull}/merge`, { Do: 'merge' }), PATIENCE).toBeNull();
  const theirs = await repository.tip();
  await expect.poll(mirror, PATIENCE).toMatchObject({ state: 'diverged' });
  const divergence = await human.landgate('mirror', 'show');
  expect(divergence).toContain('DIVERGED: upstream has 2 commits of its own');
  const [, remedy = ''] = /run: landgate ([^)]+)/.exec(divergence) ?? [];
  const { commit } = await cli.land(await coder.landgate(...remedy.split(' ')));
  await expect.poll(repository.tip, PATIENCE).toBe(commit);
  workspace.git('fetch');
  expect(workspace.git('log', '-1', '--format=%P', 'origin/main')).toBe(`${third} ${theirs}`);

  const followed = await openPullRequest(repository, 'followed', { 'more.txt': 'x' });
  await human.landgate('instance', 'set', 'human', '--account', `owner@${new URL(url).host}`);
  expect(await human.landgate('project', 'forge', 'app', '--forge', 'gitea', '--bot', 'Renovate')).toMatch(
    /bots:? +renovate/,
  );
  const listed = new RegExp(`1 open pull request: #${followed} is (T-\\d+)`);
  await expect.poll(() => human.landgate('mirror', 'sync', 'app'), PATIENCE).toMatch(listed);
  const [, task = ''] = listed.exec(await human.landgate('status')) ?? [];
  expect(await human.landgate('task', 'show', task)).toMatch(
    new RegExp(`/pulls/${followed}\\n.*authors:? +human`, 's'),
  );

  const shown = [outage, divergence, await human.landgate('project', 'forge', 'app', '--json')];
  cli.service.child.kill();
  expect(JSON.stringify([shown, await cli.service.ended])).not.toContain(gitea.owner.token);
  expect(filesHolding(cli.home, gitea.owner.token)).toEqual(['forge/app.credentials']);
  expect(statSync(join(cli.home, 'forge/app.credentials')).mode & 0o777).toBe(0o600);
});

test("the manual's branch rule leaves Landgate the only writer, and a pull request lands through it", async () => {
  const repository = await newRepository('ruled');
  const { gitea, checkout, url, path } = repository;
  const bot = await landgateAt(gitea);
  await gitea.owner.api('PUT', `${path}/collaborators/landgate`, { permission: 'write' });
  await applyManualsRule(repository);
  const team = await startTeam({ project: { from: url, mirror: { url }, credential: { token: bot.token } } });

  const pull = await openPullRequest(repository, 'bump', { 'dep.txt': '2' });
  expect((await checkout.attempt('push', 'origin', 'HEAD:main')).stderr).toContain('protected branch');
  await expect(gitea.owner.api('POST', `${path}/pulls/${pull}/merge`, { Do: 'merge' })).rejects.toThrow('not allowed');

  const work = await team.coder.submit_upstream({ project: 'app', ref: `refs/pull/${pull}/head` });
  const { commit } = await team.land(await team.approve(work));
  await expect.poll(repository.tip, PATIENCE).toBe(commit);
  expect(await team.fileAt('dep.txt')).toBe('2');

  await team.human.set_forge({ project: 'app', credential: { token: 'expired-token' } });
  const later = await landFiles(team, { 'a.txt': 'a' });
  await mirrorBecomes(team, { state: 'failing', failure: expect.stringContaining('Authentication failed') });
  await team.human.set_forge({ project: 'app', credential: { token: bot.token } });
  await expect.poll(repository.tip, PATIENCE).toBe(later);
});

test('a pull request is sent back, mended and shown as merged, and a bot’s lands by a rule', {
  timeout: 300_000,
}, async () => {
  const repository = await newRepository('followed');
  const { gitea, path } = repository;
  const users: Record<string, GiteaUser> = { landgate: await landgateAt(gitea) };
  for (const login of ['guest', 'lead', 'renovate']) users[login] = await gitea.addUser(login);
  const forge = await asForge(repository, users);
  const team = await startStory(forge);
  const doubts = async () =>
    (await team.human.check_health()).checks.flatMap(({ name, state, detail }) =>
      name.includes('forge') && state !== 'ok' ? detail : [],
    );

  expect(await doubts()).toEqual([
    expect.stringContaining('allow_manual_merge and autodetect_manual_merge'),
    expect.stringContaining('No rule protects it'),
  ]);
  await applyManualsRule(repository);
  await gitea.owner.api('PATCH', path, {
    has_pull_requests: true,
    allow_manual_merge: true,
    autodetect_manual_merge: true,
  });
  expect(await doubts()).toEqual([]);
  await playStory(forge, team, 'merged');

  const number = await forge.open('guest', 'WIP: Objected to', { 'other.txt': 'other' });
  await forge.review('lead', number, 'changes', 'Not like this');
  const [{ id }] = await gitea.owner.api<any>('GET', `${path}/pulls/${number}/reviews`);
  await gitea.owner.api('POST', `${path}/pulls/${number}/reviews/${id}/dismissals`, { message: 'Overruled' });
  await gitea.owner.api('PATCH', `${path}/issues/${number}`, { title: 'Objected to' });
  await authorSees(forge, number, 'failure', /Not like this/);

  const links = async (Text: string) => {
    const headers = { authorization: `token ${gitea.owner.token}`, 'content-type': 'application/json' };
    const body = JSON.stringify({ Text, Mode: 'comment', Context: '/owner/followed' });
    return (await (await fetch(`${gitea.url}/api/v1/markup`, { method: 'POST', headers, body })).text()).match(
      /<(a|img) /g,
    );
  };
  expect(await links(HOSTILE)).not.toBeNull();
  expect(await links(`${codeBlock(HOSTILE)}\n\nOn ${codeSpan(HOSTILE)} and ${codeSpan('@owner')}`)).toBeNull();
});
