import { expect, test } from 'vitest';
import { startLaunchingTeam } from './launching-team.js';

/** A program that acknowledges every message, makes the further calls, and ends. */
function agent(more = '') {
  const script = `const call = (name, input) => fetch(process.env.LANDGATE_URL + '/v1/' + name, {
      method: 'POST',
      headers: { authorization: 'Bearer ' + process.env.LANDGATE_TOKEN, 'content-type': 'application/json' },
      body: JSON.stringify(input),
    }).then((answer) => answer.json());
    const { messages } = await call('receive_messages', {});
    console.log(messages.map(({ body }) => body).join());
    await call('receive_messages', { ack: messages.map(({ id }) => id) });
    ${more}`;
  return { coder: { command: [process.execPath, '--input-type=module', '-e', script], wake: true } };
}

async function teamWith(programs: ReturnType<typeof agent>, launch = {}) {
  const team = await startLaunchingTeam();
  team.program(programs, { sandbox: 'none', ...launch });
  await team.pm.task_create({ project: 'app', title: 'Mend the login', assignee: 'coder' });
  return team;
}

test('an agent that acknowledges and ends without acting is woken twice more, and then people hear once', async () => {
  const team = await teamWith(agent());
  expect((await team.over('R-2')).log).toContain('Your run R-1 ended while this still waits on you: T-1.');
  await team.over('R-3');
  await team.human.receive_messages({ wait: true });
  await team.restart();

  expect((await team.human.receive_messages()).messages).toMatchObject([
    { class: 'BLOCK', task: 'T-1', body: expect.stringContaining('coder was reminded 2 times of T-1') },
  ]);
  expect((await team.human.list_runs()).runs).toHaveLength(3);
});

test('a reminder keeps to the hourly limit', async () => {
  const team = await teamWith(agent(), { wakesPerHour: 1 });
  expect((await team.human.receive_messages({ wait: true })).messages).toMatchObject([{ code: 'limit-exceeded' }]);
  expect((await team.human.list_runs()).runs).toHaveLength(1);
});

test('an agent that says what stops it is left alone', async () => {
  const team = await teamWith(agent("await call('send_message', { to: 'pm', class: 'BLOCK', body: 'No key' });"));
  await team.over('R-1');
  await team.restart();
  const { messages } = await team.human.list_messages({ instance: 'coder', notices: true });
  expect(messages.map(({ class: kind }) => kind)).toEqual(['BLOCK', 'REQUEST']);
});
