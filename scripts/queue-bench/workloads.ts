import { createHash } from 'node:crypto';
import type { Gate } from './drain.js';

/** A number that is fixed by the seed and the words. */
export function lot(seed: string, ...words: (string | number)[]): number {
  return createHash('sha256')
    .update([seed, ...words].join(' '))
    .digest()
    .readUInt32BE();
}

export const numbered = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** Picks `count` of the numbers from 1 to `among`. */
export function draw(seed: string, count: number, among: number): number[] {
  return numbered(among)
    .sort((one, other) => lot(seed, one) - lot(seed, other))
    .slice(0, count);
}

/** One file name for each change. Those that are drawn fail the gate. */
export function fileNames(seed: string, changes: number, failing: number): string[] {
  const bad = draw(seed, failing, changes);
  return numbered(changes).map((place) => `${bad.includes(place) ? 'bad' : 'good'}-${String(place).padStart(3, '0')}`);
}

/** The same steps twice: each as a job with its `paths` for inputs, and all as plain steps. One with none stays plain. */
export function bothWays(
  slots: number,
  steps: { name: string; run: string; paths?: string[] }[],
): Record<'jobs' | 'paths', Gate> {
  const jobs = steps.flatMap(({ paths, ...step }) =>
    paths ? [{ name: step.name, inputs: paths, steps: [step] }] : [],
  );
  return { jobs: { slots, steps: steps.filter(({ paths }) => !paths), jobs }, paths: { slots, steps } };
}
