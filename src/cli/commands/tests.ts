import { type Command, Option } from 'commander';
import type { Request } from '../../protocol/operations/operations.js';
import { command, integer, repeated } from '../command.js';
import { gateRunOf } from '../gate-run-of.js';
import { sendTests } from '../send-tests.js';
import { perform } from '../service.js';
import { quarantineLines, testLines, testListLines, testReportLines } from '../views/test.js';

type Where = Pick<Request<'show_test'>, 'job' | 'step'>;

function withPlace(target: Command): Command {
  return target
    .option('--job <job>', 'where several tests have the name')
    .option('--step <step>', 'where several tests have the name');
}

function withSearch(target: Command): Command {
  return target
    .option('-s, --search <text>', 'only tests with this in their name')
    .option('-n, --limit <n>', 'list this many (default: 50)', integer);
}

export function register(program: Command): void {
  const tests = command(program, 'test', "See the gate's tests, and quarantine one", 'test list app --only flaky');

  withSearch(command(tests, 'list [project]', 'List tests, the most troubled first', 'test list app --only flaky'))
    .addOption(new Option('--only <kind>', 'only these').choices(['flaky', 'quarantined', 'failed']))
    .action((project: string | undefined, options: Request<'list_tests'>) =>
      perform('list_tests', { ...options, project }, (found) =>
        testListLines(found, !!(options.only ?? options.search)),
      ),
    );

  withPlace(command(tests, 'show <project> <test>', "Show a test's history", "test show app 'login > times out'"))
    .option('-n, --limit <n>', 'list this many results (default: 20)', integer)
    .action((project: string, test: string, options: Where) =>
      perform('show_test', { ...options, project, test }, testLines),
    );

  withSearch(command(tests, 'report <run>', 'List the tests of a gate run, task or landing', 'test report G-1'))
    .addOption(new Option('--state <state>', 'only these').choices(['passed', 'failed', 'skipped']))
    .action(async (id: string, options: Omit<Request<'show_test_report'>, 'run'>) =>
      perform('show_test_report', { ...options, run: await gateRunOf(id) }, testReportLines),
    );

  withPlace(
    command(
      tests,
      'quarantine <project> <test>',
      'As an administrator: let a test fail without blocking, for a time',
      "test quarantine app 'login > times out' --reason 'races with the clock' --until 14d",
    ),
  )
    .requiredOption('--reason <text>', 'why, for the trail')
    .requiredOption('--until <end>', 'a day such as 2030-01-31, a time, or a span such as 14d')
    .action((project: string, test: string, options: Where & { reason: string; until: string }) =>
      perform('quarantine_test', { ...options, project, test }, (held) => [
        quarantineLines(held),
        held.retried.length > 0 && `Another try is under way for ${held.retried.join(', ')}.`,
      ]),
    );

  withPlace(
    command(
      tests,
      'lift <project> <test>',
      'As an administrator: end a quarantine',
      "test lift app 'login > times out'",
    ),
  )
    .option('--reason <text>', 'why, for the trail')
    .action((project: string, test: string, options: Where & { reason?: string }) =>
      perform('lift_quarantine', { ...options, project, test }, quarantineLines),
    );

  command(
    tests,
    'send <run> <report>',
    "As an outside CI: send a step's JUnit report, before the gate run's result",
    'test send G-12 reports/junit.xml --step test --commit $(git rev-parse HEAD)',
  )
    .requiredOption('--step <step>', 'the step that wrote it')
    .requiredOption('--commit <id>', 'the commit that was tested')
    .option('--mask <variable>', 'a variable whose value must not be sent; repeat it for more', repeated)
    .action(sendTests);
}
