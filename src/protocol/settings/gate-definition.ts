import { createHash } from 'node:crypto';
import { splitGlobs, touches } from '../globs.js';
import type { EnvValue, GateSettings, GateStep, JobSettings } from './gate-settings.js';
import { runsOutside, WORKFLOW_PATHS } from './runner-settings.js';

/** The steps that a change to these paths calls for. */
export function neededSteps(gate: GateSettings, paths: string[]): GateStep[] {
  return gate.steps.filter((step) => !step.paths || touches(paths, step.paths));
}

/** The gate as one job has it, or with no job as the plain steps do. */
export function gateOfJob({ jobs: _jobs, ...gate }: GateSettings, job?: JobSettings): GateSettings {
  return job ? { ...gate, steps: job.steps } : gate;
}

/** The globs of all that a job sees. Both its key and its checkout are made from these. */
export function inputsOf(gate: GateSettings, { inputs }: JobSettings): string[] {
  return runsOutside(gate) ? [...new Set([...splitGlobs(inputs).taken, ...inputs, ...WORKFLOW_PATHS])] : inputs;
}

/** The jobs that see one of these paths. */
export function jobsSeeing(gate: GateSettings, paths: string[]): JobSettings[] {
  return (gate.jobs ?? []).filter((job) => touches(paths, inputsOf(gate, job)));
}

/** The plain steps that a change to these paths calls for, and those of each job that sees one. */
export function stepsSeeing(gate: GateSettings, paths: string[]): GateStep[] {
  return [...neededSteps(gate, paths), ...jobsSeeing(gate, paths).flatMap((job) => job.steps)];
}

/** The paths that no job sees, and for which no plain step runs. */
export function untestedPaths(gate: GateSettings, paths: string[]): string[] {
  return paths.filter((path) => stepsSeeing(gate, [path]).length === 0);
}

export function isSecret(value: EnvValue): boolean {
  return typeof value !== 'string' && value.secret;
}

export function needsSecret(gate: GateSettings, steps: GateStep[]): boolean {
  if (steps.length === 0) return false;
  const values = [gate, ...steps].flatMap(({ env }) => Object.values(env ?? {}));
  return values.some(isSecret) || (gate.copyFiles ?? []).some((file) => file.secret);
}

export function runsEarly(gate: GateSettings): boolean {
  return gate.early ?? (gate.sandbox !== 'none' && !runsOutside(gate));
}

/** Names a gate's definition. It leaves out the settings that only decide when runs happen, and the order of keys. */
export function gateDigest(gate: GateSettings): string {
  const { slots: _slots, batch: _batch, early: _early, reuse: _reuse, maxCacheMegabytes: _most, ...definition } = gate;
  return createHash('sha256').update(JSON.stringify(definition, sortKeys)).digest('hex');
}

export function jobNamed({ jobs }: GateSettings, name: string | null): JobSettings | undefined {
  return jobs?.find((job) => job.name === name);
}

/** Names one job's definition with the gate-wide settings, or that of the plain steps. No other job is part of it. */
export function jobDigest(gate: GateSettings, job?: JobSettings): string {
  return gateDigest({ ...gateOfJob(gate, job), jobs: job && [{ ...job, inputs: inputsOf(gate, job) }] });
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}
