import { expect, test, vi } from 'vitest';
import { gitFields } from '../../src/git/start-git.js';
import { startMirrored } from '../forge/upstream.js';
import { type Member, startTeam } from '../support/team.js';

vi.mock('../../src/git/start-git.js', { spy: true });

const itemsOf = async (member: Member) => (await member.show_inbox()).items.filter(({ candidate }) => candidate);
const countings = () => vi.mocked(gitFields).mock.calls.filter(([, args]) => args.includes('--numstat')).length;
const LONG = 'One line of several\n'.repeat(20);

test('an item about a candidate has its authors, size, gate, stack and notes, and git counts each once', async () => {
  const team = await startTeam({
    gate: 'test ! -e bad',
    files: { 'tests/old.js': 'one\ntwo\n', 'tests/moved.js': LONG, 'tests/gone.js': 'gone\n', 'ci/run': 'run\n' },
    project: { reviews: [{ from: ['human'] }], peoplePaths: ['ci'], testPaths: ['tests'] },
  });
  const edits = { 'tests/old.js': 'one\n2\n3\n', 'tests/moved.js': null, 'lib/moved.js': LONG, 'tests/gone.js': null };
  const low = await team.submit({ ...edits, 'tab\tname': 'x\n', image: Buffer.from([0, 1, 2]) }, { branch: 'low' });
  const empty = await team.submit({}, { branch: 'empty', from: 'low' });
  const top = await team.submit({ 'tests/new.js': 'new\n', 'ci/run': 'true\n', bad: '' }, { from: 'empty' });
  const plain = await team.submit({ bad: 'bad\n' }, { by: 'cto' });
  const { run } = await team.human.try_gate({ candidate: plain.candidate, wait: true });
  const before = countings();

  const items = await itemsOf(team.human);

  const of = ({ candidate }: { candidate: string }) => items.find((item) => item.candidate === candidate);
  expect(of(low)).toMatchObject({
    authors: ['coder'],
    size: { files: 5, added: 3, removed: 2 },
    gate: null,
    stack: [],
    notes: [{ kind: 'tests-changed', message: expect.stringContaining('tests/gone.js') }],
  });
  expect(of(low)?.notes?.[0]?.message).toContain('tests/moved.js');
  expect(of(empty)).toMatchObject({ size: { files: 0, added: 0, removed: 0 }, notes: [] });
  expect(of(top)).toMatchObject({
    size: { files: 3, added: 2, removed: 1 },
    stack: [low.candidate, empty.candidate],
    notes: [{ kind: 'people-paths', message: expect.stringContaining('ci/run') }],
  });
  await team.human.set_project({ project: 'app', settings: { testPaths: null } });
  expect((await itemsOf(team.human))[0]).toMatchObject({ size: of(low)?.size, notes: [] });
  expect(countings() - before).toBe(1);
  expect(await itemsOf(team.cto)).toMatchObject([
    { authors: ['cto'], gate: { run, state: 'red', failedStep: 'test' } },
  ]);
});

test("code from the forge and a standing refusal are noted, and git's failure costs only the size", async () => {
  const { team, pushUpstream, submitUpstream } = await startMirrored();
  await pushUpstream({ theirs: 'theirs\n' }, 'refs/pull/1/head');
  const work = await submitUpstream('refs/pull/1/head');
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  await team.human.resolve_decision({ decision: (await team.raise(work)).id, choice: 'no', reason: 'Not yet' });
  const { id } = await team.raise(work);
  vi.mocked(gitFields).mockRejectedValueOnce(new Error('Out of memory'));

  const notes = [{ kind: 'refusal-stands' }, { kind: 'outside-code' }];
  expect(await itemsOf(team.human)).toMatchObject([{ kind: 'decision', subject: id, size: null, notes }]);
  expect(await itemsOf(team.human)).toMatchObject([{ size: { files: 1, added: 1, removed: 0 } }]);
});
