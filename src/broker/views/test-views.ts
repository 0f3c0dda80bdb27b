import type { Input, Output } from '../../protocol/operations/operations.js';
import type { PastResult, TestView } from '../../protocol/operations/tests.js';
import { countTests } from '../../protocol/test-counts.js';
import { projectsSeenBy, type Viewer } from '../authority/sight.js';
import { gateRunById } from '../gates/gate-history.js';
import { IN_FORCE } from '../gates/lapsed-greens.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, type Flag, now } from '../store/broker.js';
import { seqOf } from '../store/paging.js';
import { findTest, KNOWN_TESTS, type Test } from '../tests/find-test.js';
import { quarantineOf } from '../tests/quarantines.js';
import { testsOfRun } from '../tests/run-tests.js';

/** A check for a flag runs older tests on newer code, so its failure says nothing of a test unless it was flaky. */
const IS_TELLING = "(purpose != 'flag' OR flaky)";

const TELLING_FAILURES = `test_failures JOIN test_reports AS reports ON reports.seq = report
  JOIN gate_runs ON gate_runs.id = run AND ${IS_TELLING}`;

const TALLY = `SELECT count(*) AS failures, coalesce(sum(flaky), 0) AS flakes FROM ${TELLING_FAILURES} WHERE test = ?`;

const LAST_FAILURE = `SELECT run, endedAt AS at, message FROM ${TELLING_FAILURES}
  WHERE test = ? ORDER BY report DESC LIMIT 1`;

export function testView(broker: Broker, test: Test): TestView {
  const { id, project, job, step, name } = test;
  const { failures = 0, flakes = 0 } = broker.one<Pick<TestView, 'failures' | 'flakes'>>(TALLY, id) ?? {};
  const held = quarantineOf(broker, test);
  return {
    project,
    job: job || null,
    step,
    test: name,
    failures,
    flakes,
    flaky: flakes > 0,
    lastFailure: broker.one(LAST_FAILURE, id) ?? null,
    quarantine: held ? { reason: held.reason, by: held.setBy, at: held.at, until: held.until } : null,
  };
}

const ONLY = { flaky: 'flakes > 0', quarantined: 'held', failed: 'failures > 0', all: 'true' };

export function listTests(broker: Broker, viewer: Viewer, input: Input<'list_tests'>): Output<'list_tests'> {
  const { project, only = 'all', search = '', limit } = input;
  const projects = project ? [projectNamed(broker, project).name] : projectsSeenBy(broker.business, viewer);
  const sql = `SELECT id, project, job, step, name,
      (project, job, step, name) IN (SELECT project, job, step, test FROM quarantines WHERE ${IN_FORCE}) AS held
    FROM ${KNOWN_TESTS}
    LEFT JOIN (SELECT test AS id, count(*) AS failures, sum(flaky) AS flakes FROM ${TELLING_FAILURES} GROUP BY test) USING (id)
    WHERE project IN (SELECT value FROM json_each(?)) AND instr(lower(name), lower(?)) AND ${ONLY[only]}
    ORDER BY held DESC, coalesce(flakes, 0) DESC, failures DESC, project, job, step, name LIMIT ? OFFSET ?`;
  const from = seqOf(input.cursor) ?? 0;
  const found = broker.all<Test>(sql, now(), now(), projects, search, limit + 1, from);
  return {
    tests: found.slice(0, limit).map((test) => testView(broker, test)),
    cursor: found.length > limit ? String(from + limit) : null,
  };
}

/** Searching the text of a list is far quicker than parsing it. */
const holds = (list: string): string => `instr(',' || trim(${list}, '[]') || ',', ',' || tests.id || ',')`;

const HISTORY = `SELECT * FROM (SELECT reports.seq, run, endedAt AS at, candidate, branch, "commit", flaky, message,
    CASE WHEN NOT retried THEN 'failed' WHEN ${holds('passed')} THEN 'passed' WHEN ${holds('skipped')} THEN 'skipped' END AS state
  FROM tests JOIN test_reports AS reports USING (project, job, step) JOIN gate_runs ON gate_runs.id = run
  LEFT JOIN test_failures ON report = reports.seq AND test = tests.id
  WHERE tests.id = ? AND reports.seq BETWEEN firstReport AND lastReport AND ${IS_TELLING})
  WHERE state NOT NULL ORDER BY seq DESC`;

export function showTest(broker: Broker, input: Input<'show_test'>): Output<'show_test'> {
  const test = findTest(broker, input);
  const history = broker
    .all<Omit<PastResult, 'flaky'> & { seq: number; flaky: Flag | null }>(HISTORY, test.id)
    .map(({ seq: _seq, ...result }) => ({ ...result, flaky: !!result.flaky }));
  return { ...testView(broker, test), counts: countTests(history), history: history.slice(0, input.limit) };
}

const FAILURES = `SELECT name, flaky, message FROM test_reports AS reports JOIN test_failures ON report = reports.seq
  JOIN tests ON tests.id = test WHERE run = ? AND reports.step = ?`;

export function showTestReport(broker: Broker, input: Input<'show_test_report'>): Output<'show_test_report'> {
  const run = gateRunById(broker, input.run);
  const reports = testsOfRun(broker, run);
  const search = input.search?.toLowerCase() ?? '';
  const read = reports.flatMap((report) => {
    if (report.state !== 'read') return [];
    const rows = broker.all<{ name: string; flaky: Flag; message: string | null }>(FAILURES, run.id, report.step);
    const isExcused = run.steps.some(({ name, state }) => name === report.step && state === 'quarantined');
    return { ...report, isExcused, failures: new Map(rows.map((row) => [row.name, row])) };
  });
  const tests = (input.state ? [input.state] : (['failed', 'skipped', 'passed'] as const))
    .flatMap((state) =>
      read.flatMap(({ step, isExcused, failures, [state]: names }) =>
        names
          .filter((test) => test.toLowerCase().includes(search))
          .map((test) => {
            const { flaky, message = null } = failures.get(test) ?? {};
            return { step, test, state, flaky: !!flaky, excused: isExcused && state === 'failed', message };
          }),
      ),
    )
    .sort(
      (one, other) => Number(other.state === 'failed' || other.flaky) - Number(one.state === 'failed' || one.flaky),
    );
  const from = seqOf(input.cursor) ?? 0;
  const next = from + input.limit;
  return {
    run: run.id,
    project: run.project,
    job: run.job,
    steps: reports.map((report) => {
      if (report.state !== 'read')
        return { step: report.step, counts: null, problem: { state: report.state, why: report.why } };
      const { step, passed, failed, skipped } = report;
      return { step, counts: { passed: passed.length, failed: failed.length, skipped: skipped.length }, problem: null };
    }),
    tests: tests.slice(from, next),
    cursor: next < tests.length ? String(next) : null,
  };
}
