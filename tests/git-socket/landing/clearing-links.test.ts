import { dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { GateRun } from '../../../src/broker/gates/gate-runs.js';
import type { Permit } from '../../../src/broker/landing/check-land.js';
import { projectFor } from '../../../src/broker/settings/projects.js';
import {
  clearanceOf,
  gateResultOf,
  type PlannedGateRun,
  planChainRuns,
  planJobRuns,
  planPlainRun,
} from '../../../src/git-socket/landing/clearance.js';
import type { Link } from '../../../src/git-socket/queue/chain.js';
import { touches } from '../../../src/protocol/globs.js';
import { openRecord } from '../../broker/record-rig.js';

// Here a tree is the list of its files, and a commit is its tree after an @.
vi.mock('../../../src/git/refs.js', () => ({ treeOf: async (_gitDir: string, commit: string) => commit.slice(1) }));
vi.mock('../../../src/git/input-tree.js', () => ({
  inputTree: async (_gitDir: string, tree: string, inputs: string[]) => ({
    id: tree
      .split(' ')
      .filter((file) =>
        touches([file], [...inputs, '.gitattributes', ...inputs.map((glob) => `${dirname(glob)}/.gitattributes`)]),
      )
      .join(' '),
  }),
}));

const step = (name: string, ...paths: string[]) => ({ name, run: 'true', ...(paths.length > 0 && { paths }) });
const JOBS = ['api', 'web'].map((name) => ({ name, inputs: [name, 'shared'], steps: [step('test')] }));
const QUEUED_SEQ = 10;

/** A chain in which each link adds the files that one text names. */
async function chainAdding(changes: string[], gate = {}) {
  const settings = { gate: { steps: [] }, branches: { main: { gate: { jobs: JOBS, ...gate } } } };
  const { broker, lock, submit } = openRecord({ project: settings });
  submit();
  const treeAfter = (count: number) => ['start', ...changes.slice(0, count)].join(' ');
  const links = changes.map((change, index) => ({
    landing: { id: `L-${index + 1}`, branch: 'main', candidate: 'T-1/1', queuedSeq: QUEUED_SEQ },
    parent: `@${treeAfter(index)}`,
    commit: `@${treeAfter(index + 1)}`,
    tree: treeAfter(index + 1),
    paths: change.split(' '),
  })) as Link[];
  const project = projectFor(broker, 'app', 'main');
  const planned = await planChainRuns('', project, links);
  const store = ({ reviewed: _reviewed, ...subject }: PlannedGateRun, fields: Partial<GateRun> = {}) =>
    broker.insert<GateRun>('gate_runs', { ...subject, state: 'green', endedSeq: QUEUED_SEQ + 1, ...fields });
  const clearance = (...waived: number[]) => {
    const permits = links.map((_, index) => ({ decision: { waiveGate: waived.includes(index) ? 'Why' : null } }));
    return clearanceOf('', lock, links, permits as Permit[]);
  };
  return { broker, project, links, planned, store, clearance };
}

test('a link needs the jobs whose keys it changes, each on its own part of the tree', async () => {
  const { planned } = await chainAdding([
    'api/1',
    'docs/1',
    'shared/1',
    'docs/.gitattributes',
    'docs/2 .gitattributes',
  ]);

  expect(planned.map((runs) => runs.map(({ job, tree }) => `${job}: ${tree}`))).toEqual([
    ['api: api/1'],
    [],
    ['api: api/1 shared/1', 'web: shared/1'],
    [],
    ['api: api/1 shared/1 .gitattributes', 'web: shared/1 .gitattributes'],
  ]);
  expect(planned[2][0]).toMatchObject({ base: '@start', purpose: 'landing', reviewed: true, stepNames: ['test'] });
});

test('a .gitattributes in a folder above the inputs changes the key', async () => {
  const { planned } = await chainAdding(['lib/.gitattributes'], { jobs: [{ ...JOBS[0], inputs: ['lib/api'] }] });

  expect(planned).toMatchObject([[{ job: 'api' }]]);
});

test('a link needs the plain steps of all those ahead; with no change, every step and job is needed', async () => {
  const steps = [step('docs', 'docs'), step('other', 'other')];
  const { planned, project } = await chainAdding(['x', 'docs/1', 'y'], { steps });

  expect(planned.flat().map(({ stepNames }) => stepNames)).toEqual([[], ['docs'], ['docs']]);
  expect(planPlainRun(project, planned[0][0]).stepNames).toEqual(['docs', 'other']);
  expect(await planJobRuns('', project, planned[0][0])).toMatchObject([{ job: 'api' }, { job: 'web' }]);
  expect((await chainAdding(['x'], { steps, jobs: undefined })).planned).toMatchObject([[{ job: null }]]);
});

const OTHER = { commit: '@other' };
const [BEFORE, AT] = [{ endedSeq: QUEUED_SEQ - 1 }, { endedSeq: QUEUED_SEQ }];

test.each<[string, object, object[], string]>([
  ['no run', {}, [], 'untested'],
  ['an old green of another commit', {}, [{ ...OTHER, ...BEFORE, purpose: 'early' }], 'green'],
  ['a green of other inputs', {}, [{ tree: 'other' }], 'untested'],
  ['a green of another definition', {}, [{ digest: 'other' }], 'untested'],
  ['a green of another branch', {}, [{ branch: 'other' }], 'untested'],
  ['a cancelled run', {}, [{ state: 'cancelled' }], 'untested'],
  ['a red', {}, [{ state: 'red', failedStep: 'test' }], 'red'],
  ['a time-out', {}, [{ state: 'timeout' }], 'red'],
  ['a run that could not be made', {}, [{ state: 'unavailable' }], 'red'],
  ['a red outside the steps', {}, [{ state: 'red', failedStep: 'checkout' }], 'red'],
  ['a red from before the landing', {}, [{ state: 'red', ...AT }], 'untested'],
  ['a red in a step that is not needed', {}, [{ state: 'red', failedStep: 'x', stepNames: ['test', 'x'] }], 'untested'],
  ['a red and a live run', {}, [{ state: 'red' }, { state: 'running', endedSeq: null }], 'running'],
  ['a green and a later red', {}, [{}, { state: 'red' }], 'green'],
  ['without reuse, a green of the same commit', { reuse: false }, [{ ...BEFORE, purpose: 'early' }], 'green'],
  ['without reuse, its own green from before a pass', { reuse: false }, [{ ...OTHER, ...AT }], 'green'],
  ['without reuse, its own live run', { reuse: false }, [{ ...OTHER, state: 'running', endedSeq: null }], 'running'],
  ['without reuse, an early green', { reuse: false }, [{ ...OTHER, purpose: 'early' }], 'untested'],
  ["without reuse, another's green", { reuse: false }, [{ ...OTHER, candidate: null }], 'untested'],
  ['without reuse, a green of an earlier landing', { reuse: false }, [{ ...OTHER, ...BEFORE }], 'untested'],
  ['without reuse, plain steps on another commit', { reuse: false, steps: [step('test')] }, [OTHER], 'untested'],
])('the result of %s', async (_, gate, runs, state) => {
  const { broker, planned, store } = await chainAdding(['api/1'], gate);
  for (const fields of runs) store(planned[0][0], fields);

  expect(gateResultOf(broker, planned[0][0], QUEUED_SEQ).state).toBe(state);
});

test('every job and the plain steps must be green, and the clearance names each run', async () => {
  const { planned, store, clearance } = await chainAdding(['shared/1'], { steps: [step('lint')] });
  for (const run of planned[0]) {
    expect(await clearance()).toBeUndefined();
    store(run);
  }

  expect(await clearance()).toEqual([
    { landing: 'L-1', commit: '@start shared/1', gateRun: 'G-1', jobRuns: ['G-2', 'G-3'] },
  ]);
});

test('a link that needs nothing is cleared with no run', async () => {
  const { clearance } = await chainAdding(['x'], { steps: [step('docs', 'docs')] });

  expect(await clearance()).toEqual([{ landing: 'L-1', commit: '@start x', gateRun: null }]);
});

test.each<[string, string[], number, number[], number[], string | undefined]>([
  ['a green covers a batch of its own job', ['api/1', 'web/1', 'api/2'], 2, [1, 2], [], 'G-2 G-1 G-2'],
  ['and no more', ['api/1', 'api/2', 'api/3'], 2, [2], [], undefined],
  ['and no other job', ['api/1', 'web/1'], 2, [1], [], undefined],
  ['and nothing behind it', ['api/1', 'api/2'], 2, [0], [], undefined],
  ['a waiver covers its own link', ['api/1', 'api/2'], 1, [0], [1], 'G-1 waived'],
  ['and none ahead', ['api/1', 'api/2'], 2, [], [1], undefined],
  ['and is not used where there is a green', ['api/1'], 1, [0], [0], 'G-1'],
  ['and takes no room in a batch', ['api/1', 'api/2', 'api/3'], 2, [2], [1], 'G-1 G-1 G-1'],
])('%s', async (_, changes, batch, greens, waived, expected) => {
  const { planned, store, clearance } = await chainAdding(changes, { batch });
  for (const index of greens) store(planned[index][0]);

  const members = await clearance(...waived);

  expect(members?.map(({ jobRuns, waiverUsed }) => (waiverUsed ? 'waived' : jobRuns)).join(' ')).toBe(expected);
});
