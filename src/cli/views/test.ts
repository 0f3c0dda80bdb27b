import type { Output } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import type { TestView } from '../../protocol/operations/tests.js';
import { oneLine } from '../../protocol/plain-text.js';
import { countsText } from '../../protocol/test-counts.js';
import { indent, type Lines, listing, quoted, table } from '../output.js';
import { ago } from './time.js';

const minute = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

const placeOf = ({ project, job, step }: TestView): string => [project, job, step].filter(Boolean).join('/');

export function testListLines({ tests, cursor }: Output<'list_tests'>, isFiltered: boolean): Lines {
  const rows = tests.map((test) => [
    placeOf(test),
    test.failures,
    test.flakes,
    test.quarantine ? `until ${test.quarantine.until.slice(0, 10)}` : '-',
    test.test,
  ]);
  const none = isFiltered ? 'No test fits.' : 'No gate run has reported a test. Give a step a junit report.';
  return [
    listing(['STEP', 'FAILURES', 'FLAKES', 'QUARANTINE', 'TEST'], rows, none),
    cursor && 'There are more. Use --search, or a higher --limit.',
  ];
}

export function quarantineLines({ test, quarantine }: TestView): Lines {
  if (!quarantine) return `${oneLine(test)} is not in quarantine.`;
  const { by, until, reason } = quarantine;
  return [`${oneLine(test)} is in quarantine until ${minute(until)}, by ${by}:`, quoted(reason)];
}

export function testLines(test: Output<'show_test'>): Lines {
  const { counts, history, flakes, lastFailure } = test;
  const rows = history.map(({ run, at, state, flaky, candidate, branch, commit }) => [
    run,
    `${state}${flaky ? ' (flaky)' : ''}`,
    candidate ?? `the tip of ${branch}`,
    shortCommit(commit),
    ago(at),
  ]);
  return [
    oneLine(`${test.test}, in ${placeOf(test)}: ${countsText(counts)}`),
    flakes > 0 && `It is flaky: in ${flakes} of its gate runs it failed on inputs on which it also passed.`,
    test.quarantine && quarantineLines(test),
    indent(table(rows)),
    lastFailure?.message && [`It last failed in ${lastFailure.run}:`, quoted(lastFailure.message)],
  ];
}

export function testReportLines({ run, steps, tests, cursor }: Output<'show_test_report'>): Lines {
  return [
    steps.length === 0 && `No step of ${run} has given a junit report.`,
    steps.map(({ step, counts, problem }) =>
      oneLine(`${step}: ${counts ? countsText(counts) : `${problem?.state}, since ${problem?.why}`}`),
    ),
    tests.map(({ step, test, state, flaky, excused, message }) => [
      oneLine(
        `${state}${flaky ? ', flaky' : ''}${excused ? ', in quarantine' : ''}: ${test}${steps.length > 1 ? ` (${step})` : ''}`,
      ),
      quoted(message),
    ]),
    cursor && 'There are more. Use --search, --state, or a higher --limit.',
  ];
}
