import { z } from 'zod';
import { path } from '../fields.js';
import { touches } from '../globs.js';
import { runnerSettings, runsOutside } from './runner-settings.js';

/** Each of these slips would match no path, and so switch a rule off unseen. */
const glob = z
  .string()
  .min(1)
  .refine((value) => value === value.trim(), 'expected a glob with no space at either end')
  .refine((value) => !/^!(\s|$)/.test(value), 'expected a glob right after the !, which leaves its paths out')
  .refine((value) => !/\\(\w|\*\*|\*\.|$)/.test(value), 'expected / between folders, not a backslash');

export const globs = z
  .array(glob)
  .describe('Globs from the root of the repository; a folder covers its contents, and a leading ! leaves paths out');

const secret = z.boolean().default(true).describe('Masked in logs, and withheld from code that nobody has reviewed');
const hostPath = path.regex(/^(\/|~\/)/, 'expected a path that starts with / or ~/');
const isPlain = (value: string): boolean => value.split('/').every((part) => !['', '.', '..', '.git'].includes(part));
const runPath = path.refine(isPlain, "expected a plain path: PATH in the checkout, or ~/PATH in the run's home");
const checkoutPath = path.refine(
  (value) => isPlain(value) && !value.startsWith('~/'),
  'expected a plain path in the checkout, such as reports/junit.xml',
);

const envValue = z.union([
  z.string(),
  z.strictObject({ value: z.string(), secret }),
  z.strictObject({ fromEnv: z.string().min(1).describe('A variable of the service, or of the worker'), secret }),
  z.strictObject({ fromFile: hostPath, secret }),
]);

const env = z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'expected a variable name'), envValue);

export const gateStep = z.strictObject({
  name: z.string().min(1).max(100),
  run: z.string().regex(/\S/, 'expected a command').describe('A shell command, run at the root of the checkout'),
  env: env.optional(),
  paths: globs.min(1).optional().describe('Run this step only when one of these paths changes'),
  junit: checkoutPath.optional().describe('The JUnit XML report that the command writes, as a path in the checkout'),
});

const namesDiffer = (named: { name: string }[]): boolean =>
  new Set(named.map(({ name }) => name)).size === named.length;

export const MOST_JOBS = 500;

export const jobSettings = z.strictObject({
  name: z.string().min(1).max(100),
  inputs: globs.min(1).describe('The only files that the job sees. It runs when one of them changes'),
  steps: z
    .array(gateStep)
    .min(1)
    .refine(namesDiffer, 'step names must differ')
    .refine((steps) => !steps.some(({ paths }) => paths), "a job's steps take no paths; its inputs say when it runs"),
});

const gateFields = z.strictObject({
  steps: z
    .array(gateStep, 'a project must state its gate steps; [] means none')
    .refine(namesDiffer, 'step names must differ'),
  jobs: z
    .array(jobSettings)
    .max(MOST_JOBS)
    .refine(namesDiffer, 'job names must differ')
    .optional()
    .describe('Parts of the gate that run side by side, each on its own inputs'),
  env: env.optional().describe('For every step'),
  copyFiles: z
    .array(
      z.strictObject({
        from: hostPath,
        to: runPath.describe("In the checkout, or under the run's own home with ~/"),
        secret,
      }),
    )
    .optional(),
  caches: z
    .array(runPath)
    .optional()
    .describe("Folders kept from runs that pass: in the checkout, or under the run's own home with ~/"),
  maxCacheMegabytes: z
    .int()
    .min(1)
    .optional()
    .describe("The most that all the project's caches take on one machine. The oldest go first"),
  limits: z
    .strictObject({ memoryMegabytes: z.int().min(1).optional(), processes: z.int().min(1).optional() })
    .optional()
    .describe('A step whose processes together go over one of these is stopped, and fails'),
  readPaths: z.array(hostPath).optional().describe('Further host folders that the sandbox may read'),
  lfs: z
    .enum(['fetch', 'pointers'])
    .optional()
    .describe("Git LFS files come from the project's lfsUrl (the default), or stay pointers"),
  teardown: z.string().min(1).optional().describe('A shell command that runs after the steps, however they end'),
  timeoutSeconds: z.number().positive().max(604_800).default(1800),
  slots: z.int().min(1).max(256).default(1).describe('How many gate runs the project has at once'),
  batch: z.int().min(1).max(256).default(1).describe('How many landings one green run may cover'),
  retries: z.int().min(0).max(10).default(0).describe('How often a failed step is run again'),
  sandbox: z.enum(['bwrap', 'none']).default('bwrap'),
  network: z.boolean().default(true),
  early: z.boolean().optional().describe('Gate submitted candidates in spare slots; on by default in a sandbox'),
  reuse: z.boolean().default(true).describe('Reuse a green result for the same tree, or the same inputs of a job'),
  runner: runnerSettings.optional(),
});

/** The plain steps and those of every job. With none, the project has no gate. */
export function everyStep({ steps, jobs = [] }: Pick<z.output<typeof gateFields>, 'steps' | 'jobs'>): GateStep[] {
  return [...steps, ...jobs.flatMap((job) => job.steps)];
}

/** The settings in use that only Landgate's own runner can carry out. */
function localOnlySettings(gate: z.output<typeof gateFields>): string[] {
  const { copyFiles, caches, limits, readPaths, teardown, retries, network } = gate;
  const env = gate.env ?? everyStep(gate).find((step) => step.env);
  const inUse = { env, copyFiles, caches, limits, readPaths, teardown, retries, network: !network };
  return Object.entries(inUse).flatMap(([setting, value]) => (value ? setting : []));
}

const WORKFLOW_SAMPLES = ['.github/workflows/gate.yml', '.gitea/workflows/gate.yml', '.gitlab-ci.yml'];

function liesIn(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export const gateSettings = gateFields
  .refine((gate) => gate.network || gate.sandbox !== 'none', {
    path: ['network'],
    message: 'only the sandbox can turn the network off, and sandbox is "none"',
  })
  .refine(({ caches = [] }) => caches.every((cache) => caches.filter((other) => liesIn(cache, other)).length === 1), {
    path: ['caches'],
    message: 'no cache may repeat another or lie in one',
  })
  .refine(({ caches = [], copyFiles = [] }) => !copyFiles.some(({ to }) => caches.some((cache) => liesIn(to, cache))), {
    path: ['copyFiles'],
    message: 'no file may be copied into a cache, where other runs would find it',
  })
  .refine(({ runner, steps, jobs = [] }) => !runner || steps.length + jobs.length > 0, {
    path: ['steps'],
    message: 'with no steps the runner would never be asked; name at least one',
  })
  .superRefine((gate, context) => {
    for (const setting of runsOutside(gate) ? localOnlySettings(gate) : []) {
      context.addIssue({ code: 'custom', path: [setting], message: 'an outside CI does not get this; set it there' });
    }
    for (const [index, { inputs }] of (runsOutside(gate) ? (gate.jobs ?? []) : []).entries()) {
      if (WORKFLOW_SAMPLES.every((file) => touches([file], ['**', ...inputs]))) continue;
      const message = 'a ! here would leave out the workflow files, without which an outside CI runs nothing';
      context.addIssue({ code: 'custom', path: ['jobs', index, 'inputs'], message });
    }
  });

export type GateSettings = z.output<typeof gateSettings>;
export type JobSettings = z.output<typeof jobSettings>;
export type GateStep = z.output<typeof gateStep>;
export type EnvValue = z.output<typeof envValue>;
