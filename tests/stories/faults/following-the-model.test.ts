import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { peekRef } from '../../../src/git/refs.js';
import { branchRef } from '../../../src/protocol/ids.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { landedTasks } from '../../git-socket/queue/steered-gate.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam } from '../../support/team.js';
import { recorded } from './fault-rig.js';
import { jobOf, Model, RULE } from './model.js';
import { gateName, movesAt, type Pick, type Table } from './model-moves.js';

const SEED = Number(process.env.MODEL_SEED ?? 80);
const STEPS = Number(process.env.MODEL_STEPS ?? 400);

const WEIGHTS = {
  advance: 44,
  land: 5,
  judge: 5,
  resolve: 3,
  revoke: 3,
  raise: 2,
  submit: 2,
  amend: 3,
  reload: 4,
  setRule: 5,
  switchRules: 3,
  pause: 1,
  resume: 3,
  exempt: 1,
  switchSight: 2,
  hold: 2,
  open: 1,
  close: 1,
  pushMain: 1,
  restart: 1,
};

/** What the usual run must come upon, or it would prove little. */
const MET =
  `landed gate-failed merge-conflict decision-mismatch decision-consumed task-closed candidate-changed decision-revoked
  decision-not-approved person-required review-changes review-missing task-held self-review not-arbiter not-found`.split(
    /\s+/,
  );
const CASES = ['a job passes', 'a job fails', 'a flag stops the rule', 'exempt, and landed', 'paused again'];

const RECORD = `SELECT concat_ws(' ', id, state, candidate) FROM tasks
  UNION ALL SELECT concat_ws(' ', id, state, candidate, route, resolvedBy) FROM decisions
  UNION ALL SELECT concat_ws(' ', id, decision, coalesce(refusal ->> 'code', state)) FROM landings
  UNION ALL SELECT intent FROM intents`;

function recordBy({ tasks, decisions, landings }: Model) {
  return [
    ...tasks.map(({ id, state, round }) => `${id} ${state} ${id}/${round}`),
    ...decisions.map(({ id, state, task, round, route, resolver = '' }) =>
      `${id} ${state} ${task.id}/${round} ${route} ${resolver}`.trim(),
    ),
    ...landings.map(({ decision, end }, index) => `L-${index + 1} ${decision.id} ${end}`),
  ];
}

const blobId = (text: string) => createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex');

/** The branch holds exactly the submitted texts, and what is new came in the order of the queue and passed the gate now in force. */
async function checkNewTip({ team, model, passes }: Table, landedBefore: number) {
  const files = await team.bare.git('ls-tree', '--format=%(path) %(objectname)', 'main');
  expect(new Set(files.split('\n'))).toEqual(
    new Set([...model.files].map(([path, text]) => `${path} ${blobId(text)}`)),
  );
  const [expected, found] = [model.landed.slice(landedBefore), (await landedTasks(team)).slice(landedBefore)];
  const expectPassed = (seen: string) => expect(readFileSync(passes, 'utf8')).toContain(`${gateName(model)} ${seen}\n`);
  if (!model.policy.jobs) {
    expect(found).toEqual(expected.map(({ id }) => id));
    return expectPassed(await team.bare.git('rev-parse', 'main^{tree}'));
  }
  // A landing may pass those that need another job, so only each job's own line keeps its order.
  expect(found).toHaveLength(expected.length);
  for (const job of new Set(expected.map(({ path }) => jobOf(path)))) {
    const line = expected.filter(({ path }) => jobOf(path) === job).map(({ id }) => id);
    expect(found.filter((id) => line.includes(id))).toEqual(line);
    const inputs = [...model.files.keys()].filter((path) => path === 'start' || jobOf(path) === job).sort();
    if (job) expectPassed(`${job} ${inputs.map((path) => model.files.get(path)).join('')}`);
  }
}

test(`${STEPS} random steps from seed ${SEED} go as the model says, and the promises hold after each`, async ({
  onTestFailed,
}) => {
  const team = await startTeam({ files: { start: 'start' } });
  const model = new Model();
  model.files.set('start', 'start');
  const dice = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: STEPS * 30 });
  const pick: Pick = (choices) => choices[dice.pop()! % choices.length]!;
  const history: string[] = [];
  const answers = new Set<string>();
  let tip = await team.tip();
  let filesOnTip = model.files.size;
  onTestFailed(() => console.error(history.slice(-60).join('\n')));

  async function agree(what: string, expected: string, call: Promise<unknown>) {
    history.push(`${what}: ${expected}`);
    answers.add(expected);
    expect(await outcome(call), what).toBe(expected);
    model.settle();
    const settled = () => expect(new Set(recorded(team, RECORD)), what).toEqual(new Set(recordBy(model)));
    await vi.waitFor(settled, { timeout: 60_000, interval: 10 });
    const found = String(await peekRef(team.bare.folder, branchRef('main')));
    expect(recorded(team, 'SELECT tip FROM branches')).toEqual([found]);
    if (model.files.size === filesOnTip) expect(found, what).toBe(tip);
    else await checkNewTip(table, filesOnTip - 1);
    [tip, filesOnTip] = [found, model.files.size];
    // A rule approves in its own time, so a decision that is still open does not show that it never will.
    for (const { id } of model.stoppedByFlag) {
      expect((await team.human.explain_task({ task: id })).rules, what).toMatchObject([
        { misses: [{ bound: 'flags' }] },
      ]);
      model.met.add('a flag stops the rule');
    }
    if (expected === 'done') return;
    expect(recorded(team, "SELECT body ->> 'code' FROM events WHERE kind = 'action.refused'")).toContain(expected);
  }

  const table = { team, model, pick, root: tip, passes: join(team.root, 'passes'), agree };
  const moves = movesAt(table);
  const drawn = Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(moves[name]));
  for (const move of [moves.reload, moves.setRule, moves.open, moves.raise]) await move();
  while (history.length < STEPS) await pick(drawn)();

  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ tip, gated: model.gated }]);
  if (process.env.MODEL_SEED || process.env.MODEL_STEPS) return;
  for (const { end } of model.landings) answers.add(end);
  const byRule = model.decisions.filter(({ resolver }) => resolver === RULE);
  expect(byRule.map(({ state, neededPerson }) => (neededPerson ? 'judged again' : state))).toEqual(
    expect.arrayContaining(['consumed', 'judged again']),
  );
  expect([...MET, ...CASES].filter((one) => !answers.has(one) && !model.met.has(one))).toEqual([]);
}, 600_000);
