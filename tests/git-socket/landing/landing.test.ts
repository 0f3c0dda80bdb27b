import { expect, test } from 'vitest';
import { type Checkout, startTeam, type Team } from '../../support/team.js';
import { rawObject } from '../push/refused-push.js';

const tipShows = (team: Team, format: string) => team.bare.git('log', '-1', '--date=raw', `--format=${format}`, 'main');

async function commitAs(checkout: Checkout, author: string, file: string, message: string) {
  checkout.write({ [file]: message });
  await checkout.git('add', '--all');
  await checkout.git('commit', '--quiet', `--author=${author}`, '--date=1700000000 +0530', '-m', message);
}

async function submitHead(team: Team, branch: string, title?: string) {
  await (await team.clone()).git('push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`);
  return { ...(await team.coder.request_review({ project: 'app', branch, title })), branch };
}

const landHead = async (team: Team, branch: string, title?: string) =>
  team.land(await team.approve(await submitHead(team, branch, title)));

test('approved work lands once, as a merge commit with its trailers', async () => {
  const team = await startTeam({ gate: 'test -f a.txt' });
  const before = await team.tip();
  const work = await team.approved({ 'a.txt': 'a' });

  const { commit } = await team.land(work);

  expect(await team.tip()).toBe(commit);
  expect(await team.bare.git('log', '-1', '--format=%P%n%B', 'main')).toBe(
    `${before} ${work.commit}\nMerge T-1: Change a.txt\n\nLandgate-Task: T-1\nLandgate-Candidate: T-1/1\nLandgate-Decision: D-1`,
  );
  expect(await tipShows(team, '%an, %cn')).toBe('Landgate, Landgate');
  await expect(team.land(work)).rejects.toMatchObject({ code: 'decision-consumed', fields: { commit } });
});

test('a refused landing leaves its decision unspent', async () => {
  const team = await startTeam({ gate: 'echo not ready; test -f ready' });
  const work = await team.approved({ 'a.txt': 'a' });
  const tip = await team.tip();

  await expect(team.land(work)).rejects.toMatchObject({
    code: 'gate-failed',
    fields: { step: 'test', logTail: expect.stringContaining('not ready') },
  });

  expect(await team.tip()).toBe(tip);
  expect(await team.mergeGate.whoami()).toMatchObject({ landHeld: true });
});

test('a squash is one commit by the first author, which credits the others and keeps every message', async () => {
  const team = await startTeam({ project: { strategy: 'squash' } });
  const checkout = await team.clone();
  const before = await team.tip();
  await commitAs(checkout, 'Zoë One <one@example.test>', 'a.txt', 'Add a\n\nWhy a.');
  await commitAs(checkout, 'Two <two@example.test>', 'b.txt', 'Add b\n\nCo-Authored-By: Three <three@example.test>');
  await commitAs(checkout, 'Two <two@example.test>', 'c.txt', 'Add c\n\nCo-authored-by: Zoë <one@example.test>');

  await landHead(team, 'work', 'Add a');

  expect(await tipShows(team, '%P|%T|%an <%ae> %ad|%cn')).toBe(
    `${before}|${await checkout.git('rev-parse', 'HEAD^{tree}')}|Zoë One <one@example.test> 1700000000 +0530|Landgate`,
  );
  expect((await tipShows(team, '%B')).split('\n\n')).toEqual([
    'Add a (T-1)',
    '    Why a.',
    '    Add b',
    '    Add c',
    [
      'Co-authored-by: Two <two@example.test>',
      'Co-authored-by: Three <three@example.test>',
      'Landgate-Task: T-1',
      'Landgate-Candidate: T-1/1',
      'Landgate-Decision: D-1',
    ].join('\n'),
  ]);
});

test('a branch that goes on after its squash is credited only with what is new', async () => {
  const team = await startTeam({ project: { strategy: 'squash' } });
  const checkout = await team.clone();
  await commitAs(checkout, 'One <one@example.test>', 'a.txt', 'Add a');
  await landHead(team, 'work');

  await commitAs(checkout, 'Two <two@example.test>', 'a.txt', 'Mend a');
  await landHead(team, 'work');
  expect(await tipShows(team, '%an|%s|%b')).toMatch(/^Two\|Mend a \(T-2\)\|Landgate-Task: T-2\n/);

  await checkout.git('pull', '--quiet', '--no-rebase', '--no-edit', 'origin', 'main');
  await commitAs(checkout, 'Three <three@example.test>', 'b.txt', 'Add b');
  await landHead(team, 'work');
  expect(await tipShows(team, '%an|%s|%b')).toMatch(/^Three\|Add b \(T-3\)\|Landgate-Task: T-3\n/);
  expect(await team.fileAt('a.txt')).toBe('Mend a');
});

test('a squash lands commits whose author or date git would not write again', async () => {
  const team = await startTeam({ project: { strategy: 'squash' } });
  const checkout = await team.clone();

  for (const [index, [who, credited]] of [
    ['Old Tool <old@example.test> 1000000000 +05300', 'Old Tool'],
    ['Far Zone <far@example.test> 1000000000 +9999', 'Far Zone'],
    ['No Mail <> 0 +0000', 'No Mail'],
    ['. <dot@example.test> 1000000000 +0000', 'Landgate'],
  ].entries()) {
    await checkout.commit({ 'a.txt': who! });
    const [tree, parent] = (await checkout.git('rev-parse', 'HEAD^{tree}', 'HEAD^')).split('\n');
    const text = `tree ${tree}\nparent ${parent}\nauthor ${who}\ncommitter ${who}\n\n`;
    await checkout.git('reset', '--quiet', await rawObject(checkout, 'commit', text));

    await landHead(team, 'work');

    expect(await tipShows(team, '%an|%s')).toBe(`${credited}|work (T-${index + 1})`);
  }
});

test.each(['merge', 'squash'])('under %s, titles and messages stay text and add no trailer', async (strategy) => {
  const team = await startTeam({ project: { strategy } });
  const checkout = await team.clone();
  const forged = 'Landgate-Decision: D-99';
  const titles = [`<b>Mend</b> \u001b[2J\0 $(it)\r\n\r\n${forged}`, forged, '--- a line that ends a message'];

  for (const [index, title] of titles.entries()) {
    await commitAs(checkout, 'One <one@example.test>', `${index}.txt`, `Add \u001b[31m\n\n---\n\n${forged}`);

    await landHead(team, 'work', title);

    const message = await tipShows(team, '%B');
    const own = `Landgate-Task: T-${index + 1}\nLandgate-Candidate: T-${index + 1}/1\nLandgate-Decision: D-${index + 1}`;
    checkout.write({ '.git/message': `${message}\n` });
    expect(await checkout.git('interpret-trailers', '--parse', '.git/message')).toBe(own);
    expect(message.match(/^Landgate-.*/gm)?.join('\n')).toBe(own);
    expect(message).not.toMatch(/[^\P{Cc}\n]/u);
    expect(await tipShows(team, '%s')).toContain(title.slice(0, 11));
  }
});

test('a change that conflicts, or that the tip already has, is refused', async () => {
  const team = await startTeam();
  const first = await team.approved({ 'a b.txt': 'a' });
  const same = await team.approved({ 'README.md': 'app\n', 'a b.txt': 'a' });
  const rival = await team.approved({ 'a b.txt': 'b', 'c.txt': 'c' });
  const { commit } = await team.land(first);

  await expect(team.land(same)).rejects.toMatchObject({ code: 'nothing-to-land' });
  await expect(team.land(rival)).rejects.toMatchObject({ code: 'merge-conflict', fields: { paths: ['a b.txt'] } });
  expect(await team.tip()).toBe(commit);
});

test('a submit needs one base, and a change beyond it', async () => {
  const team = await startTeam();
  const [one, two] = [await team.submit({ 'a.txt': 'a' }), await team.submit({ 'b.txt': 'b' })];
  const checkout = await team.clone();
  const submit = async (branch: string, commit: string) => {
    await checkout.git('checkout', '--quiet', '--detach', commit);
    return submitHead(team, branch).catch((error) => error);
  };
  await checkout.git('merge', '--quiet', '--no-edit', one.commit);
  const onBoth = await checkout.commit({ 'c.txt': 'c' });
  const unrelated = await checkout.git('commit-tree', 'HEAD^{tree}', '-m', 'Unrelated');

  expect(await submit('tip', 'origin/main')).toMatchObject({ code: 'nothing-to-land' });
  expect(await submit('copy', one.commit)).toMatchObject({ code: 'already-submitted' });
  expect(await submit('unrelated', unrelated)).toMatchObject({ code: 'ambiguous-base' });
  expect(await submit('both', onBoth)).toMatchObject({
    code: 'ambiguous-base',
    message: expect.stringMatching(/built on T-[12]\/1 and on T-[12]\/1/),
  });
  expect(await submit(one.branch, one.commit)).toMatchObject({ candidate: one.candidate });

  for (const work of [one, two]) await team.land(await team.approve(work));
  await checkout.git('checkout', '--quiet', '--detach', onBoth);
  await checkout.git('pull', '--quiet', '--no-rebase', '--no-edit', 'origin', 'main');
  expect(await submit('both', 'HEAD')).toMatchObject({ candidate: 'T-3/1', base: await team.tip() });
});
