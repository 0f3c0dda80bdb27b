import { touches } from '../protocol/globs.js';
import type { GateSettings, JobSettings } from '../protocol/settings/gate-settings.js';
import { gateDigest, gateOfJob, inputsOf } from './definition.js';

export function jobNamed({ jobs }: GateSettings, name: string | null): JobSettings | undefined {
  return jobs?.find((job) => job.name === name);
}

/** Names one job's definition with the gate-wide settings, or that of the plain steps. No other job is part of it. */
export function jobDigest(gate: GateSettings, job?: JobSettings): string {
  return gateDigest({ ...gateOfJob(gate, job), jobs: job && [{ ...job, inputs: inputsOf(gate, job) }] });
}

/** The paths that no job sees, and for which no plain step runs. */
export function untestedPaths(gate: GateSettings, paths: string[]): string[] {
  const lists = [
    ...gate.steps.map((step) => step.paths ?? ['**']),
    ...(gate.jobs ?? []).map((job) => inputsOf(gate, job)),
  ];
  return paths.filter((path) => !lists.some((globs) => touches([path], globs)));
}
