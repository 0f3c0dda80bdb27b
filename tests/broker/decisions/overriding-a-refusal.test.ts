import { expect, test } from 'vitest';
import { eventAbout } from '../../support/events.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam } from '../../support/team.js';

async function refusedByAda() {
  const team = await startTeam({ solo: true, instances: { ada: 'human' } });
  const { task, candidate, branch } = await team.submit({ a: 'a' });
  await eventAbout(team, task, 'decision.raised');
  await team.as('ada').resolve_decision({ decision: 'D-1', choice: 'no', reason: 'It drops a table' });
  const adasNews = async () => (await team.as('ada').show_inbox()).items.map(({ summary }) => summary);
  return { team, task, candidate, branch, adasNews };
}

test("a second person's approval is refused, and overrides only by name, with a reason that the refuser hears", async () => {
  const { team, task, candidate, adasNews } = await refusedByAda();

  for (const stale of [{}, { decision: 'D-1' }, { waiveGate: 'Urgent' }, { override: 'D-9', reason: 'Why not' }]) {
    await expect(team.human.approve_task({ candidate, ...stale })).rejects.toMatchObject({
      code: 'decision-resolved',
      message: 'ada refused D-1 for T-1/1: It drops a table',
      next: expect.stringContaining('landgate approve T-1 --override D-1'),
    });
  }
  expect(await outcome(team.human.approve_task({ candidate, override: 'D-1', reason: ' ' }))).toBe('invalid-request');
  expect(await team.human.show_task({ task })).toMatchObject({
    stage: 'refused',
    decision: 'D-1',
    verdicts: [],
    standingRefusal: { decision: 'D-1', by: 'ada', reason: 'It drops a table' },
  });

  await team.human.approve_task({ candidate, override: 'D-1', reason: 'The table is unused' });

  await eventAbout(team, task, 'landing.landed');
  expect(await adasNews()).toEqual(['landgate: human approved T-1/1, though you refused D-1: The table is unused']);
  expect((await team.human.read_trail({ kind: 'decision.overridden' })).events).toMatchObject([
    { actor: 'human', subject: 'D-1', body: { by: 'ada', reason: 'The table is unused' } },
  ]);
});

test('a retry does not wash a refusal away, an override covers only the refusal that it names, and the refuser needs none', async () => {
  const { team, task, candidate } = await refusedByAda();
  await team.coder.retry_landing({ task });
  await eventAbout(team, task, 'decision.raised', 2);

  expect(await outcome(team.human.approve_task({ candidate, decision: 'D-2' }))).toBe('decision-resolved');
  expect(await outcome(team.human.resolve_decision({ decision: 'D-2', choice: 'yes' }))).toBe('decision-resolved');
  await team.as('ada').revoke_decision({ decision: 'D-2', reason: 'Still no' });
  await expect(team.human.approve_task({ candidate, override: 'D-1', reason: 'Late' })).rejects.toThrow(
    'ada revoked D-2',
  );

  await team.as('ada').approve_task({ candidate });
  await eventAbout(team, task, 'landing.landed');
  expect((await team.human.read_trail({ kind: 'decision.overridden' })).events).toEqual([]);
});

test('a new round needs no override, and the refuser hears who approved it', async () => {
  const { team, task, branch, adasNews } = await refusedByAda();
  const { candidate } = await team.submit({ a: 'mended' }, { branch });
  await eventAbout(team, task, 'decision.raised', 2);
  expect(await team.human.show_task({ task })).toMatchObject({ standingRefusal: null });

  await team.human.approve_task({ candidate });

  await eventAbout(team, task, 'landing.landed');
  expect(await adasNews()).toEqual(['landgate: human approved T-1/2, though you refused D-1.']);
});

test("an arbiter's refusal stops a plain approval too, until the question has been asked again", async () => {
  const team = await startTeam();
  const work = await team.submit({ a: 'a' });
  await team.cto.resolve_decision({ decision: (await team.raise(work)).id, choice: 'no' });

  expect(await outcome(team.human.approve_task({ candidate: work.candidate }))).toBe('decision-resolved');

  await team.human.resolve_decision({ decision: (await team.raise(work)).id, choice: 'yes' });
  expect((await team.cto.show_inbox()).items).toMatchObject([
    { summary: expect.stringContaining('though you refused') },
  ]);
});

test("adding one's own refusal does not hide another's, and an override ends with its maker's revocation", async () => {
  const { team, task, candidate } = await refusedByAda();
  await team.human.add_instance({ name: 'bo', role: 'human' });
  const bo = team.as('bo');
  await team.coder.retry_landing({ task });
  await eventAbout(team, task, 'decision.raised', 2);
  await bo.resolve_decision({ decision: 'D-2', choice: 'no' });

  await expect(bo.approve_task({ candidate })).rejects.toThrow('ada refused D-1');
  expect(await bo.show_task({ task })).toMatchObject({ standingRefusal: { by: 'ada' } });

  await team.human.pause_branch({ project: 'app', branch: 'main' });
  await bo.approve_task({ candidate, override: 'D-1', reason: 'On second thought' });
  expect(await team.human.show_task({ task })).toMatchObject({ standingRefusal: null });
  await team.human.revoke_instance({ instance: 'bo' });
  await expect(team.human.approve_task({ candidate })).rejects.toThrow('ada refused D-1');
});
