import { isAbsolute } from 'node:path';
import { oneLine } from '../protocol/plain-text.js';
import { countsText, countTests } from '../protocol/test-counts.js';
import { EXIT } from './failure.js';
import { show } from './output.js';
import { call } from './service.js';

interface SendOptions {
  step: string;
  commit: string;
  mask?: string[];
}

/** Reads a report as a runner does, from a path in this folder, and sends it. */
export async function sendTests(run: string, path: string, { step, commit, mask = [] }: SendOptions): Promise<void> {
  const { readReport } = await import('../gate/reports/read-report.js');
  const { reportFiles } = await import('../gate/reports/report-files.js');
  const { inParts } = await import('../gate/reports/test-lists.js');
  const here = process.cwd();
  const files = reportFiles(isAbsolute(path) ? '/' : here, path);
  const secrets = mask.flatMap((variable) => process.env[variable] ?? []);
  const report = await readReport(here, step, [...files], secrets);
  for (const part of inParts(report)) await call('report_tests', { run, commit, ...part });
  const { problem = null } = report;
  show({ run, step, tests: report.tests.length, problem }, () =>
    oneLine(
      problem ? `${path} is not used: ${problem.why}.` : `Sent for ${step}: ${countsText(countTests(report.tests))}.`,
    ),
  );
  if (problem) process.exitCode = EXIT.refused;
}
