import type { Admin } from './admin.js';
import type { LandedChange } from './history.js';
import type { Trace } from './wreck.js';

export const RESUME_LIMIT_MS = 5000;

export interface Report {
  kills: number;
  /** How many kills left each thing half done. */
  traces: Record<Trace, number>;
  /** How often each thing that the load is meant to bring about really happened. */
  happened: Record<string, number>;
  landed: number;
  refused: number;
  setbacks: number;
  /** From the start of a process to the first time that it moved `main`. */
  resumeMs: number[];
}

export function tally(history: LandedChange[], { collections }: Admin): Report['happened'] {
  const count = (holds: (change: LandedChange) => boolean): number => history.filter(holds).length;
  return {
    job: count(({ neededJob }) => neededJob),
    passing: count(({ hasPassed }) => hasPassed),
    rule: count(({ wasByRule }) => wasByRule),
    merge: count(({ strategy }) => strategy === 'merge'),
    squash: count(({ strategy }) => strategy === 'squash'),
    rebase: count(({ strategy }) => strategy === 'rebase'),
    regenerate: count(({ wasRegenerated }) => wasRegenerated),
    ...collections,
  };
}

/** Why a series that broke no promise fails all the same. */
export function shortfalls({ happened, traces: { push, gate }, resumeMs }: Report): string[] {
  const needed = { ...happened, 'a push cut short': push, 'a gate run cut short': gate };
  const late = resumeMs.filter((ms) => ms > RESUME_LIMIT_MS).length;
  return [
    ...Object.entries(needed).flatMap(([what, times]) => (times > 0 ? [] : `This never happened: ${what}.`)),
    ...(late > 0 ? [`${late} of ${resumeMs.length} starts took over ${RESUME_LIMIT_MS / 1000} s to land.`] : []),
  ];
}

export function resumeTimes(resumeMs: number[]): string {
  const sorted = resumeMs.toSorted((one, other) => one - other);
  const at = (share: number): string => ((sorted[Math.ceil(share * sorted.length) - 1] ?? 0) / 1000).toFixed(1);
  return `median ${at(0.5)} s, 99th percentile ${at(0.99)} s, longest ${at(1)} s`;
}

export function reportText(report: Report, noun: string): string {
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .map(([what, times]) => `${what} ${times}`)
      .join(', ');
  return `${report.kills} ${noun}. Left half done: ${listed(report.traces)}.
${report.landed} changes landed, each once and approved, and ${report.refused} were rightly refused.
Happened: ${listed(report.happened)}.
Transfers and gate runs that failed beside a gc --prune=now, and were tried again: ${report.setbacks}.
Nothing acknowledged was lost. verify and git fsck are clean.
Landing resumed in: ${resumeTimes(report.resumeMs)}, over ${report.resumeMs.length} starts.`;
}
