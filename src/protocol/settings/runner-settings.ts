import { z } from 'zod';
import { branchName, name } from '../fields.js';
import { webhookFields } from './webhook-fields.js';

const seconds = z.number().positive().max(604_800);

const reporters = z
  .array(name)
  .min(1)
  .default(['runner'])
  .describe('The roles or instances whose reports count. They also need the grant gate.report');

const announceSeconds = seconds.default(300).describe('How long the service keeps trying to announce a run');

const workers = z.strictObject({
  kind: z.literal('workers'),
  pool: name.default('default').describe('Only workers that were started with this --pool take the runs'),
  claimSeconds: seconds.default(3600).describe('How long a run waits for a worker'),
  silenceSeconds: seconds.min(3).default(30).describe('A worker that is silent for this long loses its run'),
  reporters,
});

const webhook = z.strictObject({
  kind: z.literal('webhook'),
  ...webhookFields,
  announceSeconds,
  reporters,
});

const staging = z.strictObject({
  kind: z.literal('staging'),
  prefix: branchName.default('landgate').describe('Run G-1 is pushed to the mirror as the branch PREFIX/G-1'),
  checks: z
    .array(z.string().trim().min(1).max(255))
    .min(1)
    .max(100)
    .optional()
    .describe(
      "The forge's checks whose results on that branch are the run's result. Default: the CI calls report_gate",
    ),
  announceSeconds,
  reporters,
});

export const runnerSettings = z
  .discriminatedUnion('kind', [workers, webhook, staging], 'expected the kind workers, webhook or staging')
  .describe("Where the gate runs, if not on the service's machine");

export type RunnerSettings = z.output<typeof runnerSettings>;
export type WorkersRunner = z.output<typeof workers>;
export type WebhookRunner = z.output<typeof webhook>;
export type StagingRunner = z.output<typeof staging>;

/** Whether a CI that Landgate does not control runs the gate. */
export function runsOutside({ runner }: { runner?: RunnerSettings }): boolean {
  return runner !== undefined && runner.kind !== 'workers';
}

/** Where the common CIs read what to run. Every job of an outside CI has these among its inputs. */
export const WORKFLOW_PATHS = [
  '.github/workflows',
  '.github/actions',
  '.gitea/workflows',
  '.forgejo/workflows',
  '.gitlab-ci.yml',
  '.gitlab/ci',
  '.woodpecker',
  '.woodpecker.{yml,yaml}',
  '.drone.yml',
  '.circleci',
  '.buildkite',
  'Jenkinsfile',
  'azure-pipelines.yml',
  'bitbucket-pipelines.yml',
];
