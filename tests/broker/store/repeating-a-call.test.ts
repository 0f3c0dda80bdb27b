import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { outcome } from '../../support/outcomes.js';
import { startTeam, YES_OR_NO } from '../../support/team.js';

const KEY = { idempotencyKey: 'first try' };

test('a repeated Idempotency-Key gets the first answer: at once, later, and after a restart', async () => {
  const team = await startTeam();
  const input = { project: 'app', title: 'Once' };
  const create = () => team.pm.call('task_create', input, KEY);

  const [first, ...racing] = await Promise.all([create(), create(), create()]);
  await team.pm.task_close({ task: 'T-1', reason: 'Done' });
  await team.restart();

  expect([...racing, await create()]).toEqual([first, first, first]);
  expect(await outcome(team.pm.call('task_create', { ...input, title: 'Twice' }, KEY))).toBe('idempotency-conflict');
  expect(await outcome(team.pm.call('whoami', {}, KEY))).toBe('idempotency-conflict');
  expect(await team.human.call('task_create', input, KEY)).toMatchObject({ task: 'T-2' });

  await team.human.revoke_instance({ instance: 'pm' });
  expect(await outcome(create())).toBe('invalid-token');
});

test('a key lets a script repeat authorize, and a refusal is an answer too', async () => {
  const team = await startTeam();
  const aimed = { action: 'deploy', target: 'production' } as const;
  const { id: decision } = await team.coder.raise_decision({ ...YES_OR_NO, ...aimed });
  const authorize = (idempotencyKey: string) =>
    outcome(team.coder.call('authorize', { ...aimed, decision }, { idempotencyKey }));

  expect(await authorize('early')).toBe('decision-not-approved');
  await team.human.resolve_decision({ decision, choice: 'yes' });

  expect(await authorize('early')).toBe('decision-not-approved');
  expect([await authorize('a'), await authorize('a'), await authorize('b')]).toEqual([
    'done',
    'done',
    'decision-consumed',
  ]);
});

test('a kept answer does not leave a token readable in the record', async () => {
  const team = await startTeam();
  const create = () => team.human.call('create_token', { instance: 'coder' }, KEY);

  const { token } = await create();

  expect(await create()).toMatchObject({ token });
  await team.stop();
  expect(readFileSync(team.home.database).includes(token)).toBe(false);
});
