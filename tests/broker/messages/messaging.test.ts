import { expect, test } from 'vitest';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { type Member, startTeam } from '../../support/team.js';

const send = (from: Member, to: string, more = {}) => from.send_message({ to, class: 'REQUEST', body: 'Hi', ...more });

test('a person who messages merge-gate gets one answer, though merge-gate cannot send', async () => {
  const team = await startTeam();
  const { id: replyTo } = await send(team.human, 'merge-gate', { body: 'Why has T-1 not landed?' });
  const answer = { class: 'RESULT', body: 'review-missing', replyTo };

  expect(await outcome(send(team.mergeGate, 'human'))).toBe('decision-required');
  expect(await outcome(send(team.mergeGate, 'cto', answer))).toBe('invalid-request');
  expect(await outcome(send(team.as('runner'), 'human', answer))).toBe('not-found');
  const { id } = await send(team.mergeGate, 'human', answer);

  expect(await inbox(team.human)).toEqual([`message ${id}`]);
  expect(await takeMail(team.human)).toMatchObject([{ id, from: 'merge-gate', ...answer }]);
  expect(await inbox(team.human)).toEqual([]);
  expect(await outcome(send(team.mergeGate, 'human', answer))).toBe('decision-required');
});

test('a message comes again until it is acknowledged, through a crash of its reader and a restart', async () => {
  const team = await startTeam();
  await team.tokenOf('coder');
  const crash = new AbortController();
  const dying = team.coder.call('receive_messages', { wait: true }, { signal: crash.signal }).catch(() => 'gone');
  await team.coder.whoami();
  crash.abort();
  await dying;
  const waiting = team.coder.receive_messages({ wait: true });
  const body = 'Two lines,\n<b>markup</b> and \u001b[2J stay as typed';

  const first = await send(team.pm, 'coder', { body });
  expect((await waiting).messages).toMatchObject([{ id: first.id, from: 'pm', class: 'REQUEST', body }]);
  const second = await send(team.pm, 'coder', { class: 'BLOCK' });
  await team.restart();

  const waitingIds = async (ack: string[]) => (await team.coder.receive_messages({ ack })).messages.map(({ id }) => id);
  expect(await outcome(team.cto.receive_messages({ ack: [first.id] }))).toBe('not-found');
  expect(await outcome(waitingIds([first.id, 'M-99']))).toBe('not-found');
  expect(await waitingIds([])).toEqual([first.id, second.id]);
  expect(await waitingIds([first.id])).toEqual([second.id]);
  expect(await waitingIds([first.id, second.id.toLowerCase()])).toEqual([]);
  expect(await team.coder.receive_messages({ wait: true, waitSeconds: 0.01 })).toEqual({ messages: [] });
});

test("messaging lists follow the arbiters, and nobody sends as the service or with the service's classes", async () => {
  const team = await startTeam();
  const tries = (from: string, ...to: string[]) => Promise.all(to.map((name) => outcome(send(team.as(from), name))));

  expect(await tries('coder', 'merge-gate', 'security-reviewer')).toEqual(['message-refused', 'done']);
  expect(await tries('researcher', 'merge-gate', 'security-reviewer')).toEqual(['message-refused', 'message-refused']);
  expect(await tries('pm', 'merge-gate', 'nobody', 'landgate')).toEqual(['done', 'not-found', 'invalid-request']);
  for (const fault of [{ class: 'DECISION' }, { from: 'landgate' }, { body: ' ' }, { body: 'x'.repeat(65_537) }]) {
    expect(await outcome(send(team.pm, 'coder', fault))).toBe('invalid-request');
  }

  team.editBusiness((business) => {
    business.arbiters.technical = 'researcher';
  });

  expect(await tries('researcher', 'merge-gate')).toEqual(['done']);
  expect((await takeMail(team.mergeGate)).map(({ from }) => from)).toEqual(['pm', 'researcher']);
});

test('a wait for messages ends when its token is revoked', async () => {
  const team = await startTeam();
  await team.tokenOf('coder');
  const waiting = outcome(team.coder.receive_messages({ wait: true, waitSeconds: 600 }));
  await team.coder.whoami();

  await team.human.revoke_instance({ instance: 'coder' });

  expect(await waiting).toBe('invalid-token');
});
