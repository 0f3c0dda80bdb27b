import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Checkout, makeSource, startTeam, type Team } from '../../support/team.js';
import { commitGitlink, commitWithDotGit, rawObject } from '../push/refused-push.js';
import { refsOf } from '../push/refused-push.js';

const gate = { steps: [], sandbox: 'none' as const };
const add = (team: Team, name: string, from?: string, more = {}) =>
  team.human.add_project({ name, from, gate, ...more });
const bareOf = (team: Team, name: string) => new Checkout(join(team.home.repos, `${name}.git`));

async function cloneOf(team: Team, project: string) {
  await new Checkout(team.root).git('clone', '--quiet', await team.remote('coder', project), `clone-${project}`);
  return new Checkout(join(team.root, `clone-${project}`));
}

/** Takes the checkout's HEAD through a push, a review, a decision and a landing. */
async function landHead(team: Team, project: string, checkout: Checkout) {
  await checkout.git('push', '--quiet', 'origin', 'HEAD:refs/heads/work');
  const work = await team.coder.request_review({ project, branch: 'work' });
  return team.land(await team.approve({ ...work, branch: 'work' }));
}

test("the source's default branch is protected, and its branches and tags come as they are", async () => {
  const team = await startTeam();

  for (const branch of ['master', 'trunk']) {
    const source = await makeSource(join(team.root, `my ${branch}`), undefined, branch);
    await source.git('branch', 'feature/x');
    await source.git('tag', '-m', 'One', 'v1');
    const refs = await source.git('for-each-ref');
    await source.git('notes', 'add', '-m', 'A note');

    expect(await add(team, branch, source.folder)).toMatchObject({ defaultBranch: branch, protect: [branch] });

    expect(await refsOf({ bare: bareOf(team, branch) })).toBe(refs);
    const checkout = await cloneOf(team, branch);
    await checkout.commit({ 'a.txt': 'a' });
    expect((await checkout.attempt('push', 'origin', branch)).stderr).toContain('landgate: protected-branch: ');
    const { commit } = await landHead(team, branch, checkout);
    expect(await bareOf(team, branch).git('rev-parse', branch)).toBe(commit);
  }
});

test('the default branch is found in a clone, a worktree and a detached checkout, and a doubtful one is pointed out', async () => {
  const team = await startTeam();
  const root = new Checkout(team.root);
  await root.git('clone', '--quiet', team.source.folder, 'copy');
  const copy = new Checkout(join(team.root, 'copy'));
  await copy.git('switch', '--quiet', '-c', 'feature');
  await copy.git('branch', '-D', 'main');
  await copy.git('worktree', 'add', '--quiet', '-b', 'other', '../worktree');
  const main = { protect: ['main'], branches: [{ branch: 'main', tip: await team.tip() }] };

  expect(await add(team, 'clone', copy.folder)).toMatchObject(main);
  expect(await add(team, 'worktree', `file://${team.root}/worktree`)).toMatchObject(main);

  await team.source.git('switch', '--quiet', '-c', 'feature');
  expect((await add(team, 'feature', team.source.folder)).warnings).toContainEqual(
    expect.stringContaining('main is not protected'),
  );
  await team.source.git('switch', '--quiet', '--detach');
  await team.source.commit({ 'a.txt': 'a' });
  expect(await add(team, 'detached', team.source.folder)).toMatchObject(main);
});

test('an empty source, or none, gives a project whose first branch a person starts', async () => {
  const team = await startTeam();
  await new Checkout(team.root).git('init', '--quiet', '--initial-branch=trunk', 'empty');

  for (const [project, branch, from] of [
    ['empty', 'trunk', join(team.root, 'empty')],
    ['none', 'main', undefined],
  ] as const) {
    const { warnings } = await add(team, project, from);
    expect(warnings).toContainEqual(expect.stringContaining(`landgate branch create ${project} ${branch} COMMIT`));
    const checkout = await cloneOf(team, project);
    const commit = await checkout.commit({ 'a.txt': 'a' });
    const { stderr } = await checkout.attempt('push', 'origin', `HEAD:refs/heads/${branch}`);
    expect(stderr).toContain(`landgate branch create ${project} ${branch} COMMIT`);
    await checkout.git('push', 'origin', 'HEAD:refs/heads/work');
    await expect(team.coder.request_review({ project, branch: 'work' })).rejects.toMatchObject({
      next: expect.stringContaining('landgate branch create'),
    });
    await expect(team.cto.create_branch({ project, branch, commit })).rejects.toMatchObject({ code: 'people-only' });

    await team.human.create_branch({ project, branch, commit });

    await checkout.commit({ 'b.txt': 'b' });
    expect(await landHead(team, project, checkout)).toMatchObject({ state: 'landed' });
  }
});

test('a further protected branch starts only at a commit that has been a tip', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const first = await team.tip();
  const work = await team.approved({ 'a.txt': 'a' });
  await team.land(work);
  const create = (branch: string, commit: string) => team.human.create_branch({ project: 'app', branch, commit });

  await expect(create('release/1', work.commit)).rejects.toMatchObject({ code: 'protected-branch' });
  await expect(create('release/1', 'f'.repeat(40))).rejects.toMatchObject({ code: 'not-found' });
  await expect(create('develop', first)).rejects.toMatchObject({ code: 'not-protected' });
  await expect(create('main', first)).rejects.toMatchObject({ code: 'already-exists' });
  await create('release/1', first);
  expect(await team.tip('release/1')).toBe(first);
  await expect(create('release/1/fixes', first)).rejects.toMatchObject({ code: 'reserved-ref' });
});

test('submodules are taken in old history, but neither at a protected tip nor back from that history', async () => {
  const team = await startTeam();
  const { source } = team;
  const old = await commitGitlink(source);

  await expect(add(team, 'lib', source.folder)).rejects.toMatchObject({
    code: 'submodule-refused',
    fields: { commit: old, path: 'vendor/lib' },
  });
  await source.git('branch', 'old');
  await source.git('switch', '--quiet', '-C', 'old', 'HEAD^');
  await commitGitlink(source, 'vendor/other');
  await source.git('switch', '--quiet', 'main');
  await source.git('rm', '--quiet', '--cached', 'vendor/lib');
  await source.git('commit', '--quiet', '-m', 'Remove the submodule');
  await add(team, 'lib', source.folder);

  const checkout = await cloneOf(team, 'lib');
  await checkout.commit({ 'a.txt': 'a' });
  expect(await landHead(team, 'lib', checkout)).toMatchObject({ state: 'landed' });
  await checkout.git('merge', '--quiet', '--no-edit', 'origin/old');
  await expect(landHead(team, 'lib', checkout)).rejects.toMatchObject({ code: 'submodule-refused' });
});

test("commits that git fsck complains about are imported, whatever the user's git settings", async () => {
  const team = await startTeam();
  const { source } = team;
  const tree = await source.git('rev-parse', 'HEAD^{tree}');
  const who = 'Old Tool<old@example.test> 1000000000 +05300';
  const text = `tree ${tree}\nparent ${await commitWithDotGit(source)}\nauthor ${who}\ncommitter ${who}\n\nOld\n`;
  await source.git('update-ref', 'refs/heads/main', await rawObject(source, 'commit', text));
  expect((await source.attempt('fsck')).ok).toBe(false);
  const template = join(team.root, 'template');
  mkdirSync(template);
  writeFileSync(join(template, 'from-template'), '');
  const settings = `[transfer]\nfsckObjects\n[clone]\ndefaultRemoteName = up\n[init]\ntemplateDir = ${template}\n`;
  writeFileSync(join(team.root, 'gitconfig'), settings);
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(team.root, 'gitconfig'));
  onTestFinished(() => void vi.unstubAllEnvs());

  await add(team, 'old', source.folder);

  expect(readdirSync(bareOf(team, 'old').folder)).not.toContain('from-template');
  const checkout = await cloneOf(team, 'old');
  await checkout.commit({ 'a.txt': 'a' });
  expect(await landHead(team, 'old', checkout)).toMatchObject({ state: 'landed' });
});

test('an import over HTTP keeps no credential', async () => {
  const team = await startTeam();

  await add(team, 'copy', await team.remote('reviewer'));

  expect(await bareOf(team, 'copy').git('rev-parse', 'main')).toBe(await team.tip());
  const refusal = await add(team, 'lost', await team.remote('reviewer', 'nothing')).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'import-failed' });
  const kept = [refusal, await team.human.read_trail(), await bareOf(team, 'copy').git('config', '--local', '--list')];
  expect(JSON.stringify(kept)).not.toContain(await team.tokenOf('reviewer'));
});

test('an import that cannot work names the cause and leaves nothing behind', async () => {
  const team = await startTeam();
  const root = new Checkout(team.root);
  await team.source.commit({ 'src/a.txt': 'a' });
  await root.git('clone', '--quiet', '--depth=1', `file://${team.source.folder}`, 'shallow');
  await root.git('init', '--quiet', '--object-format=sha256', 'sha256');
  await new Checkout(join(team.root, 'sha256')).commit({ 'a.txt': 'a' });
  const business = readFileSync(team.home.business, 'utf8');

  for (const [from, cause] of [
    [join(team.root, 'missing'), 'does not exist'],
    [join(team.source.folder, 'src'), 'does not exist|not a git repository'],
    [join(team.root, 'shallow'), 'shallow clone'],
    [join(team.root, 'sha256'), 'SHA-256'],
    ['source', 'neither a URL nor an absolute path'],
    ['--version', 'neither a URL nor an absolute path'],
  ]) {
    await expect(add(team, 'lib', from), from).rejects.toMatchObject({
      code: 'import-failed',
      message: expect.stringMatching(cause!),
    });
  }
  await expect(add(team, 'app', team.source.folder)).rejects.toMatchObject({ code: 'already-exists' });

  expect(readFileSync(team.home.business, 'utf8')).toBe(business);
  expect(readdirSync(team.home.repos)).toEqual(['app.git']);
  expect(readdirSync(team.home.scratch).filter((name) => name.startsWith('import-'))).toEqual([]);
});
