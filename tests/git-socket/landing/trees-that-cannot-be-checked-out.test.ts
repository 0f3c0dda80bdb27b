import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/protocol/limits.js';
import { gateRig } from '../../gate/gate-rig.js';
import { Checkout, startTeam } from '../../support/team.js';
import { beforeEachGit, commitsOn, type Entries, filesOn, submitCommit, submitEntries } from './plumbing.js';

/** 91 characters, of three bytes each. */
const LONG_NAME = '語'.repeat(91);
const pathOf = (bytes: number) => `${'folder-of-twenty-by/'.repeat(bytes / 20 - 1)}${'f'.repeat(20)}`;
const TOO_LONG = { code: 'limit-exceeded', next: expect.stringContaining('shorter names') };

test('a name or path that is too long is refused at submit, and the longest that is allowed passes its gate', async () => {
  const team = await startTeam({ gate: 'true' });

  for (const path of [LONG_NAME, `${LONG_NAME}/a`, `${pathOf(LIMITS.committedPathBytes)}x`]) {
    await expect(submitEntries(team, 'long', { [path]: 'a' })).rejects.toMatchObject(TOO_LONG);
  }
  const pushed = await team.source.attempt(
    'push',
    '-o',
    'submit',
    await team.remote('coder'),
    'written:refs/heads/by-push',
  );
  expect(pushed.stderr).toContain('limit-exceeded');
  expect((await team.human.list_tasks()).tasks).toEqual([]);

  const notUtf8 = `"${'\\377'.repeat(LIMITS.fileNameBytes)}"`;
  const longest = await submitEntries(team, 'long', { [notUtf8]: 'a', [pathOf(LIMITS.committedPathBytes)]: 'a' });
  const stacked = await commitsOn(team.source, longest.commit, [{ [LONG_NAME]: 'a' }]);
  await expect(submitCommit(team, 'stacked', stacked)).rejects.toMatchObject(TOO_LONG);
  await team.land(await team.approve(longest));
});

test('a path that only a rename on the tip makes too long is refused, and a file that meets a folder is a conflict', async () => {
  const team = await startTeam({ files: { 'short/a': 'a' } });
  const [folder, name] = [pathOf(3900), 'n'.repeat(250)];
  const early = await team.approve(await submitEntries(team, 'early', { [`short/${name}`]: 'b' }));
  const move = { 'short/a': null, [`${folder}/a`]: 'a', [`${name}/a`]: 'other' };
  await team.land(await team.approve(await submitEntries(team, 'move', move)));

  await expect(team.land(early)).rejects.toMatchObject(TOO_LONG);
  await expect(submitEntries(team, 'late', { [`short/${name}`]: 'c' })).rejects.toMatchObject(TOO_LONG);
  expect((await submitEntries(team, 'file', { [name]: 'file' })).warnings).toMatchObject([{ code: 'merge-conflict' }]);
});

test('a link or an attribute that stops a checkout is refused, though no gate step would find it', async () => {
  const team = await startTeam();
  const broken = {
    empty: { link: '' },
    long: { link: 'x'.repeat(4096) },
    'a/.gitattributes': '* text working-tree-encoding\r\n',
  };
  const sound = {
    link: { link: 'x'.repeat(4095) },
    '.gitattributes': '# no working-tree-encoding\n*.ps1 working-tree-encoding=UTF-16 -x\n',
  };

  await expect(submitEntries(team, 'broken', { ...broken, ...sound })).rejects.toMatchObject({
    code: 'limit-exceeded',
    fields: { paths: Object.keys(broken).toSorted() },
  });
  await team.land(await team.approve(await submitEntries(team, 'sound', sound)));
});

test('on a tip that cannot be checked out, others are excused and the deletion lands', async () => {
  const team = await startTeam({ gate: 'true' });
  const poisoned = await commitsOn(team.source, 'main', [{ [LONG_NAME]: 'a' }]);
  await team.source.git('push', '--quiet', await team.remote('coder'), 'written:refs/heads/poisoned');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', poisoned);
  await team.human.reconcile({ project: 'app', branch: 'main', choice: 'accept', reason: 'It came from elsewhere.' });
  const approved = async (branch: string, entries: Entries) =>
    team.approve(await submitCommit(team, branch, await commitsOn(team.source, poisoned, [entries])));

  await expect(team.land(await approved('one', { one: '1' }))).rejects.toMatchObject({
    code: 'gate-failed',
    fields: { step: 'checkout', logTail: expect.stringContaining('File name too long') },
  });
  await expect(team.land(await approved('two', { two: '2' }))).rejects.toMatchObject({ fields: { tipRed: true } });
  await team.land(await approved('mend', { [LONG_NAME]: null }));

  expect(await filesOn(team)).not.toContain(LONG_NAME);
});

test('a tree that git cannot check out is red, whatever in it is the cause', async () => {
  const rig = gateRig('none');
  const trees: Entries[] = [
    { [pathOf(5000)]: 'a' },
    { link: { link: 'x'.repeat(5000) } },
    { link: { link: '' } },
    { '.gitattributes': '*.txt working-tree-encoding\n' },
    { [`No space left on device ${LONG_NAME}`]: 'a' },
  ];

  for (const entries of trees) {
    const commit = await commitsOn(new Checkout(rig.gitDir), rig.commit, [entries]);
    expect(await rig.run('true', { commit })).toMatchObject({
      state: 'red',
      failedStep: 'checkout',
      logTail: expect.stringContaining('The tree cannot be checked out'),
    });
  }
});

test.each([
  ['is killed', 'kill -KILL $$'],
  ['cannot write a file', "trap '' XFSZ; ulimit -f 0"],
  ['finds the disk full', 'echo "fatal: cannot create directory at \'a\': No space left on device" >&2; exit 128'],
  ['finds an object missing', 'rm "$GIT_DIR"/objects/$(git rev-parse main:base.txt | sed "s,..,&/,")'],
])('a checkout whose git %s is unavailable', async (_, fault) => {
  const rig = gateRig('none');
  beforeEachGit(`case "$*" in *" read-tree "*) ${fault} ;; esac`);

  expect(await rig.run('true')).toMatchObject({ state: 'unavailable', logTail: expect.stringContaining('read-tree') });
});

test('a job whose commit is pruned as it is checked out is unavailable', async () => {
  const rig = gateRig('none');
  beforeEachGit('case "$*" in *" read-tree "*) git prune ;; esac');

  expect(await rig.run('true', { job: { name: 'a', inputs: ['base.txt'] } })).toMatchObject({ state: 'unavailable' });
});
