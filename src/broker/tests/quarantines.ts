import type { TaskId } from '../../protocol/ids.js';
import { endOf } from '../../protocol/moments.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { IN_FORCE } from '../gates/lapsed-greens.js';
import type { Lock } from '../landing/lock.js';
import { quoted } from '../messages/quoted.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { findTest, type Test } from './find-test.js';
import { AT_PLACE, type TestPlace } from './test-reports.js';

const LONGEST_MS = 366 * 86_400_000;

export interface Quarantine extends TestPlace {
  /** Its event's place in the trail. */
  seq: number;
  test: string;
  reason: string;
  setBy: string;
  at: string;
  until: string;
  liftedBy: string | null;
  liftedAt: string | null;
}

export function quarantineOf(broker: Broker, { project, job, step, name }: Test): Quarantine | undefined {
  const sql = `SELECT * FROM quarantines WHERE ${AT_PLACE} AND test = ? AND ${IN_FORCE}`;
  return broker.one(sql, project, job, step, name, now());
}

/** It takes the lock, since a landing that has been cleared may rest on the quarantine. */
function lift({ broker }: Lock, person: string, held: Quarantine, reason: string | undefined): void {
  const { seq, project, job, step, test } = held;
  broker.run('UPDATE quarantines SET liftedBy = ?, liftedAt = ? WHERE seq = ?', person, now(), seq);
  appendEvent(broker, 'test.lifted', person, project, {
    project,
    job: job || null,
    step,
    test,
    quarantine: seq,
    reason,
  });
}

export function quarantineTest(lock: Lock, person: string, input: Input<'quarantine_test'>): Test {
  const { broker } = lock;
  const until = endOf(input.until);
  const left = Date.parse(until) - Date.now();
  if (left <= 0) throw new Refusal('invalid-request', `until: ${input.until} has passed.`);
  if (left > LONGEST_MS) throw new Refusal('invalid-request', 'until: a quarantine lasts at most a year.');
  const test = findTest(broker, input);
  const { project, job, step, name } = test;
  return broker.atomically(() => {
    const earlier = quarantineOf(broker, test);
    if (earlier) lift(lock, person, earlier, 'A new quarantine replaces it.');
    const terms = { project, step, test: name, reason: input.reason, until };
    const seq = appendEvent(broker, 'test.quarantined', person, project, { ...terms, job: job || null });
    broker.insert<Quarantine>('quarantines', { ...terms, job, seq, setBy: person, at: now() });
    return test;
  });
}

export function liftQuarantine(lock: Lock, person: string, input: Input<'lift_quarantine'>): Test {
  const test = findTest(lock.broker, input);
  const held = quarantineOf(lock.broker, test);
  if (!held) {
    throw new Refusal('not-found', `${quoted(test.name)} is not in quarantine.`, {
      next: `See: landgate test list ${test.project} --only quarantined`,
    });
  }
  lock.broker.atomically(() => lift(lock, person, held, input.reason));
  return test;
}

/** Of a red row of `gate_runs` as `runs`: this test failed in it, and so did none outside quarantine. It takes the test's id and the time. */
const STOPPED_BY = `runs.state = 'red' AND EXISTS (SELECT 1 FROM test_reports AS reports
  WHERE reports.run = runs.id AND reports.step = runs.failedStep
    AND EXISTS (SELECT 1 FROM test_failures WHERE report = reports.seq AND test = ? AND NOT retried)
    AND NOT EXISTS (SELECT 1 FROM test_failures JOIN tests ON tests.id = test WHERE report = reports.seq AND NOT retried
      AND (tests.project, tests.job, tests.step, name) NOT IN (SELECT project, job, step, test FROM quarantines WHERE ${IN_FORCE})))`;

/** The open tasks and the red tips whose gate run might have passed, had the test been in quarantine then. */
export function stoppedBy(broker: Broker, { id, project }: Test): { tasks: TaskId[]; branches: string[] } {
  const tasks = `SELECT tasks.id FROM tasks JOIN candidates ON candidates.id = tasks.candidate
    JOIN gate_runs AS runs ON runs.id = candidates.gateRun
    WHERE tasks.state = 'open' AND tasks.project = ? AND ${STOPPED_BY} ORDER BY tasks.seq`;
  const branches = `SELECT DISTINCT branches.branch FROM red_tip_runs CROSS JOIN gate_runs AS runs ON runs.id = red_tip_runs.run
    JOIN branches USING (project, branch) WHERE project = ? AND redTip AND ${STOPPED_BY}`;
  return { tasks: broker.column(tasks, project, id, now()), branches: broker.column(branches, project, id, now()) };
}
