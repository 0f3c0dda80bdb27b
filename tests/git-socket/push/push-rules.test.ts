import { expect, test } from 'vitest';
import { actionOfPush, judgeNames, judgeOwner, judgeStart, nameOf } from '../../../src/git-socket/push/push-rules.js';

const [OLD, NEW] = ['a'.repeat(40), 'b'.repeat(40)];
const facts = {
  project: 'app',
  protect: ['main', 'release/*', 'Next', 'lts/1/fixes'],
  existing: new Map([
    ['refs/heads/main', false],
    ['refs/heads/work', false],
    ['refs/heads/team/deep/work', false],
    ['refs/heads/caf\u00e9', false],
    ['refs/heads/alias', true],
    ['refs/tags/v1', false],
    // An import takes names that a push could not make.
    ['refs/heads/Main', false],
    ['refs/heads/Next/old', false],
    ['refs/heads/tags/old', false],
  ]),
};

const create = (ref) => ({ ref, from: null, to: NEW });
const move = (ref) => ({ ref, from: OLD, to: NEW });
const remove = (ref) => ({ ref, from: OLD, to: null });
const branch = (name) => create(`refs/heads/${name}`);
const judge = (...updates) => judgeNames(updates, facts)?.toJSON();

test.each([
  ...['fix', 'a/b/c', 'mainly', 'releases', 'my/main', 'lts/2', 'team/other', 'work-2', 'wor', 'v1/x'].map(branch),
  ...['headstart', 'my-tags', 'x/refs/y', 'HEADS-up', 'AHEAD', 'original', 'ünï', 'x'.repeat(240)].map(branch),
  ...['a'.repeat(39), 'a'.repeat(41), 'g'.repeat(40)].map(branch),
  move('refs/heads/work'),
  remove('refs/heads/work'),
  remove('refs/heads/gone'),
  remove('refs/heads/Next/old'),
  move('refs/heads/tags/old'),
  create('refs/tags/v2'),
])('$ref from $from to $to passes', (update) => {
  expect(judge(update)).toBeUndefined();
});

const RESERVED = {
  'is neither a branch nor a tag': [
    ...['refs/candidates/T-1/1', 'refs/notes/commits', `refs/replace/${OLD}`, 'refs/stash', 'HEAD'].map(create),
    ...['refs/heads/', 'refs/Heads/x', 'refs/x/refs/heads/y'].map(create),
    remove('refs/candidates/T-1/1'),
  ],
  'is a symbolic ref': [move('refs/heads/alias'), remove('refs/heads/alias')],
  'could be taken for a protected branch': [
    ...['MAIN', 'Release/1', 'next', 'relea\u017fe/1'].map(branch),
    remove('refs/heads/MAIN'),
    move('refs/heads/Main'),
    create('refs/tags/main'),
    create('refs/tags/release/9'),
  ],
  'would stand in the way of a protected branch': ['main/x', 'MAIN/x/y', 'release', 'RELEASE', 'lts', 'lts/1'].map(
    branch,
  ),
  'is too long, or is not a valid name': ['x'.repeat(241), 'é'.repeat(121), '-x', '@', 'a\uFFFDb', 'a\nb'].map(branch),
  'has a name that git could read as another ref': [
    ...['HEAD', 'head', 'FETCH_HEAD', 'ORIG_HEAD', 'MERGE_HEAD', OLD, OLD.toUpperCase()].map(branch),
    ...['refs', 'refs/heads/main', 'heads/main', 'tags/v1', 'remotes/x', 'candidates/T-1/1', 'origin'].map(branch),
    create('refs/tags/origin/main'),
  ],
  'clashes with refs/heads/work': [
    ...['WORK', 'work/x', 'Work/x/y'].map(branch),
    remove('refs/heads/WORK'),
    create('refs/tags/work'),
  ],
  'clashes with refs/heads/team/deep/work': ['team', 'TEAM/deep'].map(branch),
  'clashes with refs/heads/caf\u00e9': [branch('cafe\u0301')],
  'clashes with refs/tags/v1': [branch('v1'), branch('V1'), create('refs/tags/v1/x')],
};

test.each(Object.entries(RESERVED).flatMap(([why, updates]) => updates.map((update) => ({ ...update, why }))))(
  '$ref $why',
  ({ why, ...update }) => {
    expect(judge(update)).toMatchObject({ code: 'reserved-ref', message: `${update.ref} ${why}.`, ref: update.ref });
  },
);

test.each([create, move, remove])('a protected branch is refused to %o', (update) => {
  expect(judge(update('refs/heads/main'))).toEqual({
    code: 'protected-branch',
    message: 'main of app moves only by a landing.',
    next: 'Push a branch of your own, then run: landgate submit',
    ref: 'refs/heads/main',
  });
});

test('a protected branch that does not exist is refused with the way to start it', () => {
  expect(judge(branch('release/9/x'))).toEqual({
    code: 'protected-branch',
    message: 'release/9/x of app is protected, so a push cannot start it.',
    next: 'Push under another name. A person starts it with: landgate branch create app release/9/x COMMIT',
    ref: 'refs/heads/release/9/x',
  });
});

test.each([create('refs/tags/v1'), move('refs/tags/v1'), remove('refs/tags/v1'), move('refs/tags/made-meanwhile')])(
  'the tag $ref does not go from $from to $to',
  (update) => {
    const message = `The tag ${update.ref.slice('refs/tags/'.length)} cannot be moved or deleted.`;
    expect(judge(update)).toMatchObject({ code: 'tag-immutable', message, ref: update.ref });
  },
);

test('names in one push are tried against each other, and the first refusal answers for all', () => {
  expect(judge(branch('a'), branch('b'), create('refs/tags/c'))).toBeUndefined();
  expect(judge(branch('a'), branch('a/b'))?.message).toBe('refs/heads/a/b clashes with refs/heads/a.');
  expect(judge(branch('gross'), branch('GRO\u1e9e'))?.code).toBe('reserved-ref');
  expect(judge(branch('a/b'), branch('a'))?.message).toBe('refs/heads/a clashes with refs/heads/a/b.');
  expect(judge(branch('a'), move('refs/heads/main'), branch('HEAD'))?.code).toBe('protected-branch');
});

test.each([
  ['refs/heads/a/b', 'git.push.working', 'app:a/b'],
  ['refs/tags/v1', 'git.push.tag', 'app:v1'],
])('%s needs %s on %s', (ref, action, target) => {
  expect(actionOfPush('app', nameOf(ref)!)).toEqual({ action, target });
});

test.each([
  ['release/1', undefined],
  ['work/1', 'refs/heads/work/1 clashes with refs/heads/work.'],
  ['v1', 'refs/heads/v1 clashes with refs/tags/v1.'],
  ['HEAD', 'refs/heads/HEAD has a name that git could read as another ref.'],
])('a person who starts the protected branch %s is told: %s', (name, message) => {
  expect(judgeStart(name, facts.existing)?.message).toBe(message);
});

test('a branch is for its owner, or for anyone while it has none', () => {
  const claim = { project: 'app', branch: 'a/fix-1.x', pusher: 'cto' };

  expect(judgeOwner({ ...claim, owner: undefined })).toBeUndefined();
  expect(judgeOwner({ ...claim, owner: 'cto' })).toBeUndefined();
  expect(judgeOwner({ ...claim, owner: 'coder' })?.toJSON()).toEqual({
    code: 'not-owner',
    message: 'a/fix-1.x belongs to coder.',
    next: 'Push to a branch of your own, or have a person run: landgate branch transfer app a/fix-1.x cto',
    owner: 'coder',
  });
});

test('a branch name stays one word in the command that a refusal offers', () => {
  const refusal = judgeOwner({ project: 'app', branch: "it's;$x", owner: 'coder', pusher: 'cto' });

  expect(refusal?.next).toContain(`transfer app 'it'\\''s;$x' cto`);
});
