import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Report } from './chaos.js';

const RESUME_LIMIT_MS = 5000;

const [count = '1000', ...rest] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(count) || rest.length > 0) {
  console.error('Usage: scripts/chaos [KILLS]\nKILLS is a whole number above 0; the default is 1000.');
  process.exit(2);
}

function resumeTimes({ resumeMs }: Report): string {
  const sorted = resumeMs.toSorted((one, other) => one - other);
  const at = (share: number): string => ((sorted[Math.ceil(share * sorted.length) - 1] ?? 0) / 1000).toFixed(1);
  return `median ${at(0.5)} s, 99th percentile ${at(0.99)} s, longest ${at(1)} s`;
}

function showProgress(report: Report): void {
  if (report.kills % 10 > 0) return;
  const recent = resumeTimes({ ...report, resumeMs: report.resumeMs.slice(-10) });
  console.error(`${report.kills} kills; load ${loadavg()[0]?.toFixed(1)}; the last starts resumed in: ${recent}`);
}

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    console.error('Stopping after this kill, and checking what has happened so far.');
    interruption.abort();
  });
}

const { runChaos } = await import('./chaos.js');
const folder = mkdtempSync(join(tmpdir(), 'landgate-chaos-'));
const options = { kills: Number(count), signal: interruption.signal, onKill: showProgress };
const report = await runChaos(folder, options).catch((error: unknown) => {
  console.error(error, `\nFailed. The home and the last service's log are in ${folder}`);
  process.exit(1);
});
rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

const late = report.resumeMs.filter((ms) => ms > RESUME_LIMIT_MS).length;
const traces = Object.entries(report.traces).map(([trace, kills]) => `${trace} ${kills}`);
console.log(`${report.kills} kills. Left half done: ${traces.join(', ')}.
${report.landed} changes landed, each once and approved, and ${report.refused} were rightly refused.
Nothing acknowledged was lost. verify and git fsck are clean.
Landing resumed in: ${resumeTimes(report)}; ${late} of ${report.resumeMs.length} starts took over ${RESUME_LIMIT_MS / 1000} s.
${availableParallelism()} cores, load ${loadavg()[2]?.toFixed(1)} over the last 15 minutes.`);
process.exitCode = late > 0 ? 1 : 0;
