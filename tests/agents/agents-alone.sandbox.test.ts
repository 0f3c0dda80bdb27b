import { expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { startLaunchingTeam } from './launching-team.js';

const AGENTS = ['coder', 'reviewer', 'security-reviewer', 'merge-gate', 'cto'];

test('agents that speak only MCP, woken by the service, take a task to its landing with no person', async () => {
  const team = await startLaunchingTeam({
    files: { 'login.txt': 'Let anyone in.\n', 'spec/north-star.md': 'Only users get in.\n' },
    gate: { steps: [{ name: 'test', run: '! grep -r "^=======" login.txt' }], sandbox: 'bwrap' },
    project: { reviews: [{ from: ['reviewer'] }, { from: ['security-reviewer'], paths: ['auth/**'] }] },
    instances: { 'coder-2': 'coder', 'merge-gate-2': 'merge-gate' },
  });
  const { spec_commit } = await team.human.read_spec({ project: 'app' });
  await team.human.confirm_spec({ project: 'app', spec_commit: String(spec_commit) });

  // Someone else's change to the same line is approved, and will land while the coder's is in review.
  const rival = await team.submit({ 'login.txt': 'Ask for a name.\n' }, { by: 'coder-2' });
  await team.reviewer.give_verdict({ candidate: rival.candidate, verdict: 'approve' });
  await team.tokenOf('cto');
  const { id: decision } = await team.raise(rival, {}, 'merge-gate-2');
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  for (const member of [team.reviewer, team.cto])
    await member.receive_messages({ ack: (await member.receive_messages()).messages.map(({ id }) => id) });

  const program = { command: [process.execPath, shipped('tests/agents/scripted-agent.js')], wake: true };
  team.program(Object.fromEntries(AGENTS.map((name) => [name, program])), { readPaths: [shipped('tests/agents')] });
  const { task } = await team.pm.task_create({ project: 'app', title: 'Ask for a password', assignee: 'coder' });

  async function watchUntil(isReached: () => Promise<unknown>) {
    for (let cursor: string | undefined; ; ) {
      cursor = (await team.human.read_trail({ cursor, wait: true, waitSeconds: 1 })).last;
      const [failed] = (await team.human.list_runs({ state: 'failed' })).runs;
      expect(failed, failed && (await team.logOf(failed.run))).toBeUndefined();
      expect((await team.human.show_inbox()).items).toEqual([]);
      if (await isReached()) return;
    }
  }
  await watchUntil(async () => (await team.human.show_task({ task })).candidate);
  await team.as('merge-gate-2').land_work({ task: rival.task, decision });
  await watchUntil(async () => (await team.human.show_task({ task })).state === 'landed');
  await watchUntil(async () => (await team.human.list_runs({ state: 'running' })).runs.length === 0);

  expect(await team.fileAt('login.txt')).toBe('Ask for a password.\nAsk for a name.');
  expect(await team.fileAt('auth/rules.txt')).toBe('Refuse an empty password.');
  const { rounds, verdicts, pastVerdicts } = await team.human.show_task({ task });
  expect(rounds).toHaveLength(2);
  expect(pastVerdicts).toMatchObject([{ instance: 'reviewer', verdict: 'changes' }]);
  expect(verdicts.map(({ instance }) => instance).sort()).toEqual(['reviewer', 'security-reviewer']);
  expect(await team.human.show_decision({ decision: 'D-2' })).toMatchObject({
    state: 'consumed',
    raisedBy: 'merge-gate',
    resolvedBy: 'cto',
    spec_commit,
  });
  expect((await team.human.receive_messages()).messages).toEqual([]);

  const runs = await Promise.all((await team.human.list_runs()).runs.toReversed().map(({ run }) => team.over(run)));
  expect(runs).toMatchObject(runs.map(() => ({ state: 'done', launchedBy: 'landgate' })));
  const logsOf = (name: string) => runs.filter(({ instance }) => instance === name).map(({ log }) => log);
  expect(logsOf('coder').join('')).toContain(`conflicts: login.txt\n${task} is landed`);
  expect(logsOf('reviewer').join('')).toMatch(/read 2000 words.*read 0 words/s);
  expect(logsOf('merge-gate')).toEqual([expect.stringContaining(`raised D-2\nlanded ${await team.tip()}`)]);
}, 300_000);
