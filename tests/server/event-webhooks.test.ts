import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { PATIENCE } from '../forge/upstream.js';
import { SECRET, startReceiver } from '../runners/outside-rig.js';
import { eventAbout } from '../support/events.js';
import { startTeam } from '../support/team.js';

async function startHook(answer?: Parameters<typeof startReceiver>[0]) {
  const { deliveries, gate } = await startReceiver(answer);
  return { deliveries, url: gate().runner.url, events: () => deliveries.map(({ message }) => message.event) };
}

test('a webhook gets every event in order and signed, across a failure and a restart', async () => {
  const team = await startTeam();
  let status: number | Promise<number> = 204;
  const { deliveries, url, events } = await startHook(() => status);
  await team.human.set_webhook({ name: 'all', webhook: { url, secret: SECRET } });
  const { last: start } = await team.human.read_trail();
  await team.human.task_create({ project: 'app', title: 'One' });
  await expect.poll(() => events().at(-1)?.kind, PATIENCE).toBe('task.opened');

  status = 500;
  await team.land(await team.approved({ 'a.txt': 'a' }));
  await eventAbout(team, 'landgate', 'webhook.failed');
  expect((await team.human.list_webhooks()).webhooks).toMatchObject([
    { failure: 'The webhook answered with status 500.' },
  ]);
  expect((await team.human.check_health()).checks).toContainEqual(
    expect.objectContaining({ name: 'webhook all', state: 'failed' }),
  );
  await team.stop();
  status = 204;
  await team.restart();
  await expect.poll(() => events().at(-1)?.kind, PATIENCE).toBe('webhook.recovered');

  const trail = (await team.human.read_trail({ cursor: start })).events;
  expect(events().filter((event, index, all) => event.seq !== all[index - 1]?.seq)).toEqual(trail);
  expect(events().length).toBeGreaterThan(trail.length);
  for (const { headers, body } of deliveries) {
    const signature = createHmac('sha256', SECRET)
      .update(`${String(headers['landgate-timestamp'])}.${body}`)
      .digest('hex');
    expect(headers['landgate-signature']).toBe(`sha256=${signature}`);
  }
  expect(JSON.stringify([await team.human.read_trail(), await team.human.list_webhooks()])).not.toMatch(
    /private-part|sixteen/,
  );
});

test('a webhook gets only its kinds and its project, and a dead one holds up no other', async () => {
  const team = await startTeam();
  await team.human.add_project({ name: 'other', gate: { steps: [], sandbox: 'none' } });
  const [dead, some] = [await startHook(() => new Promise(() => {})), await startHook()];
  const set = (name: string, webhook: object) =>
    team.human.set_webhook({ name, webhook: { url: some.url, secret: SECRET, ...webhook } });
  await expect(set('some', { kinds: ['landed'] })).rejects.toThrow('expected a kind of event');
  await expect(set('some', { project: 'none' })).rejects.toMatchObject({ code: 'not-found' });
  await team.human.task_create({ project: 'app', title: 'Before it' });
  await set('dead', { url: dead.url });
  await set('some', { kinds: ['task', 'landing.landed'], project: 'app' });

  await team.human.task_create({ project: 'other', title: 'Elsewhere' });
  await team.land(await team.approved({ 'a.txt': 'a' }));
  const kinds = () => some.events().map(({ kind, subject }) => `${kind} ${subject}`);
  await expect.poll(kinds, PATIENCE).toEqual(['task.opened T-3', 'landing.landed L-1']);
  expect(dead.events()).toHaveLength(1);

  await team.human.set_webhook({ name: 'some', webhook: null });
  await team.human.task_create({ project: 'app', title: 'While it is gone' });
  await set('some', { kinds: ['task'] });
  await team.human.task_create({ project: 'app', title: 'Once it is back' });
  await expect.poll(() => kinds().slice(2), PATIENCE).toEqual(['task.opened T-5']);
});

test('a webhook that comes to want more kinds gets none of those that it has passed over', async () => {
  const team = await startTeam();
  const { url, events } = await startHook();
  await team.human.set_webhook({ name: 'deploy', webhook: { url, secret: SECRET, kinds: ['mirror'] } });
  await team.human.task_create({ project: 'app', title: 'Not wanted' });
  const { last } = await team.human.read_trail();
  await expect.poll(async () => (await team.human.list_webhooks()).webhooks[0]?.taken).toBe(Number(last));

  await team.stop();
  team.editBusiness(({ webhooks }) => webhooks.deploy.kinds.push('task'));
  await team.restart();
  await team.human.task_create({ project: 'app', title: 'Wanted' });

  await expect.poll(() => events().map(({ subject }) => subject), PATIENCE).toEqual(['T-2']);
});
