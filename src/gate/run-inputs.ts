import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { type EnvValue, everyStep, type GateSettings } from '../protocol/settings/gate-settings.js';
import { expandHome } from '../sandbox/host-paths.js';
import { isSecret } from './definition.js';
import type { GateJob } from './gate-job.js';
import { partsOfSecret } from './secret-mask.js';

/** A larger secret file is taken to be data, and its lines are not looked for in the log. */
const LARGEST_MASKED_FILE = 64 * 1024;

type Env = Record<string, string>;

/** What a run takes from the host. */
export interface GateInputs {
  env: Env;
  /** By the step's name. */
  stepEnv: Map<string, Env>;
  files: { from: string; to: string }[];
  readPaths: string[];
  /** The text to mask in the log. */
  secrets: string[];
}

/** Rejects with the cause when something is missing. A job that is not reviewed gets nothing that is marked secret. */
export async function gatherInputs({ gate, steps, reviewed }: GateJob): Promise<GateInputs> {
  const secrets: string[] = [];

  async function resolveEnv(settings: Record<string, EnvValue> = {}): Promise<Env> {
    const env: Env = {};
    for (const [name, source] of Object.entries(settings)) {
      if (isSecret(source) && !reviewed) continue;
      const value = await valueOf(name, source);
      if (value.includes('\0')) throw new Error(`The gate's variable ${name} holds a NUL character.`);
      if (isSecret(source)) secrets.push(value, ...partsOfSecret(value));
      env[name] = value;
    }
    return env;
  }

  const env = await resolveEnv(gate.env);
  const stepEnv = new Map<string, Env>();
  for (const step of steps) stepEnv.set(step.name, await resolveEnv(step.env));

  const files = (gate.copyFiles ?? [])
    .filter((file) => reviewed || !file.secret)
    .map((file) => ({ ...file, from: present('copyFiles', file.from) }));
  for (const { from, secret } of files) {
    const found = await stat(from);
    if (!found.isFile()) throw new Error(`The gate's copyFiles names ${from}, which is not a file.`);
    if (secret && found.size <= LARGEST_MASKED_FILE) secrets.push(...partsOfSecret(await readText(from)));
  }
  const readPaths = (gate.readPaths ?? []).map((path) => present('readPaths', path));
  return { env, stepEnv, files, readPaths, secrets };
}

/** The host's files that hold the gate's secrets. */
export function secretFiles(gate: GateSettings): string[] {
  return namedSecretFiles(gate).map(expandHome);
}

/** As the settings spell them, since `~/` is the home of whoever runs the gate. */
export function namedSecretFiles(gate: GateSettings): string[] {
  const values = [gate, ...everyStep(gate)].flatMap(({ env }) => Object.values(env ?? {})).filter(isSecret);
  return [
    ...values.flatMap((value) => (typeof value !== 'string' && 'fromFile' in value ? [value.fromFile] : [])),
    ...(gate.copyFiles ?? []).filter((file) => file.secret).map((file) => file.from),
  ];
}

async function valueOf(name: string, source: EnvValue): Promise<string> {
  if (typeof source === 'string') return source;
  if ('value' in source) return source.value;
  if ('fromFile' in source) return (await readText(present(`variable ${name}`, source.fromFile))).replace(/\r?\n$/, '');
  const value = process.env[source.fromEnv];
  if (value !== undefined) return value;
  throw new Error(`The gate's variable ${name} needs ${source.fromEnv}, which is not set where the gate runs.`);
}

function present(setting: string, path: string): string {
  const expanded = expandHome(path);
  if (existsSync(expanded)) return expanded;
  throw new Error(`The gate's ${setting} names ${path}, which does not exist.`);
}

async function readText(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path));
}
