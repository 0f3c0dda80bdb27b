import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ChaosOptions } from './chaos.js';
import { type Report, reportText, resumeTimes, shortfalls } from './report.js';

type Run = (folder: string, options: ChaosOptions) => Promise<Report>;

export const isCount = (text: string): boolean => /^[1-9]\d*$/.test(text);

/** Runs a series of faults for the command line: with progress, a report and an exit status. */
export async function runSeries(noun: string, kills: number, run: Run): Promise<void> {
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      console.error('Stopping after this round, and checking what has happened so far.');
      interruption.abort();
    });
  }
  const seconds = (): string => `${Math.round(performance.now() / 1000)} s`;
  let done = 0;
  const onKill = (count: number, resumeMs: number[]): void => {
    done = count;
    if (count % 20 > 0) return;
    const recent = resumeTimes(resumeMs.slice(-10));
    console.error(`${count} ${noun} in ${seconds()}; load ${loadavg()[0]?.toFixed(1)}; lately resumed in: ${recent}`);
  };

  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'landgate-chaos-')));
  const report = await run(folder, { kills, signal: interruption.signal, onKill }).catch((error: unknown) => {
    console.error(
      error,
      `\nFailed, after ${done} ${noun} that passed. The home, or its disk's image, and the last log are in ${folder}`,
    );
    process.exit(1);
  });
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

  console.log(reportText(report, noun));
  console.log(
    `${seconds()} on ${availableParallelism()} cores, load ${loadavg()[2]?.toFixed(1)} over the last 15 minutes.`,
  );
  for (const shortfall of shortfalls(report)) {
    console.error(`Failed. ${shortfall}`);
    process.exitCode = 1;
  }
}
