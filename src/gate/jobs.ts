import type { GateSettings, JobSettings } from '../protocol/settings/gate-settings.js';
import { gateDigest, gateOfJob, inputsOf } from './definition.js';

export function jobNamed({ jobs }: GateSettings, name: string | null): JobSettings | undefined {
  return jobs?.find((job) => job.name === name);
}

/** Names one job's definition with the gate-wide settings, or that of the plain steps. No other job is part of it. */
export function jobDigest(gate: GateSettings, job?: JobSettings): string {
  return gateDigest({ ...gateOfJob(gate, job), jobs: job && [{ ...job, inputs: inputsOf(gate, job) }] });
}
