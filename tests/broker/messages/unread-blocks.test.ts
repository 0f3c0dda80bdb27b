import { expect, test } from 'vitest';
import { startTeam, type Team } from '../../support/team.js';

async function toldToPeople(team: Team) {
  return (await team.human.show_inbox()).items.map(({ summary }) => summary);
}

test('a BLOCK to an instance that nobody holds reaches people once, and a later holder can still answer it', async () => {
  const team = await startTeam();
  const { id } = await team.pm.send_message({ to: 'reviewer', class: 'BLOCK', body: 'No key' });
  await team.pm.send_message({ to: 'reviewer', class: 'RESULT', body: 'Done' });
  await team.restart();

  expect(await toldToPeople(team)).toEqual([
    `landgate: pm is blocked, and nobody holds reviewer to read ${id}: “No key”`,
  ]);
  expect((await team.reviewer.receive_messages()).messages[0]).toMatchObject({ id });
  await team.reviewer.send_message({ to: 'pm', class: 'RESULT', body: 'Here', replyTo: id });
});

test('a BLOCK reaches people when its holder goes without having read it', async () => {
  const team = await startTeam();
  await team.tokenOf('coder');
  const read = await team.pm.send_message({ to: 'coder', class: 'BLOCK', body: 'Read' });
  await team.coder.receive_messages({ ack: [read.id] });
  const unread = await team.pm.send_message({ to: 'coder', class: 'BLOCK', body: 'Unread' });
  expect(await toldToPeople(team)).toEqual([]);

  await team.human.revoke_instance({ instance: 'coder' });
  const { messages } = await team.human.receive_messages({ wait: true });
  expect(messages).toMatchObject([{ class: 'BLOCK', replyTo: unread.id }]);
});

test('a BLOCK to a role with no instance, or to a built-in instance, reaches people, and one to no such name is refused', async () => {
  const team = await startTeam();
  team.editBusiness(({ instances }) => {
    delete instances.tester;
    instances['merge-gate'].builtin = true;
  });
  for (const to of ['tester', 'merge-gate']) await team.pm.send_message({ to, class: 'BLOCK', body: 'Stuck' });
  expect(await toldToPeople(team)).toEqual([
    expect.stringContaining('nobody holds tester'),
    expect.stringContaining('nobody holds merge-gate'),
  ]);
  for (const [to, kind] of [
    ['tester', 'REQUEST'],
    ['testr', 'BLOCK'],
  ] as const)
    await expect(team.pm.send_message({ to, class: kind, body: 'Hello' })).rejects.toMatchObject({ code: 'not-found' });
});
