import { expect, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import type { Request } from '../../../src/protocol/operations/operations.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';

async function lines(team: Team, filter: Request<'read_trail'>) {
  const { events } = await team.human.read_trail(filter);
  return events.map(({ actor, kind, subject }) => `${actor} ${kind} ${subject}`);
}

test("a task's trail has its rounds, decisions and landings, and is read by actor, by kind and in pages", async () => {
  const team = await startTeam();
  const work = await team.approved({ 'a.txt': 'a' });
  await team.pm.task_create({ project: 'app', title: 'Another' });
  await outcome(team.land({ task: work.task }));
  await team.land(work);

  const whole = await lines(team, { subject: 't-1' });

  const story = [
    'coder task.opened T-1',
    'coder candidate.submitted T-1/1',
    'reviewer action.allowed T-1/1',
    'reviewer verdict.given T-1/1',
    'merge-gate decision.raised D-1',
    'cto decision.resolved D-1',
    'merge-gate action.refused T-1',
    'merge-gate landing.queued L-1',
    'merge-gate decision.consumed D-1',
    'merge-gate landing.landed L-1',
  ];
  expect(whole.filter((line) => story.includes(line))).toEqual(story);
  expect(whole.join()).not.toContain('T-2');
  expect(await lines(team, { actor: 'cto' })).toEqual(['cto decision.resolved D-1']);
  expect(await lines(team, { kind: 'decision' })).toEqual(story.filter((line) => line.includes(' decision.')));
  expect(await lines(team, { kind: 'decis' })).toEqual([]);
  expect(await lines(team, { subject: 'T-1', newestFirst: true })).toEqual(whole.toReversed());

  const { cursor } = await team.human.read_trail({ subject: 'T-1', limit: 4 });
  expect(await lines(team, { subject: 'T-1', cursor })).toEqual(whole.slice(4));
  expect(await team.human.read_trail({ subject: 'T-1', cursor })).toMatchObject({ cursor: null });
  expect(await outcome(team.human.read_trail({ cursor: 'next' }))).toBe('invalid-request');
});

test('a refusal with no subject is shown under its actor, and a follower hears of it', async () => {
  const team = await startTeam();
  const token = await team.tokenOf('coder');
  const { last } = await team.human.read_trail();
  const following = team.human.read_trail({ kind: 'action.refused', cursor: last, wait: true });
  await team.human.send_message({ to: 'coder', class: 'REQUEST', body: 'A private word' });

  await outcome(team.coder.list_tokens());

  const refusal = { actor: 'coder', subject: null, body: { operation: 'list_tokens', code: 'people-only' } };
  expect((await following).events).toMatchObject([refusal]);
  expect((await team.human.read_trail({ subject: 'coder', kind: 'action.refused' })).events).toMatchObject([refusal]);

  expect(await outcome(connect({ url: team.url, token: 'lga_mistyped' })('whoami', {}))).toBe('invalid-token');

  expect(await lines(team, { actor: '(unknown)' })).toEqual(['(unknown) action.refused null']);
  const everything = JSON.stringify(await team.human.read_trail());
  for (const secret of [token, 'lga_mistyped', 'A private word']) expect(everything).not.toContain(secret);
});
