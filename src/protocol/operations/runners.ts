import { z } from 'zod';
import { commitId, gateRunId, name, taskId, time, waiting } from '../fields.js';
import { gateSettings, gateStep } from '../settings/gate-settings.js';
import { reportProblem, stepQuarantine, testResult } from '../test-results.js';
import { gateRunView, stepResult } from '../views.js';
import type { OperationGroup } from './operation.js';

const claim = z.string().max(100).optional().describe('From claim_gate. An outside CI has none');

const introduction = {
  pool: name,
  worker: z.string().min(1).max(100).describe("Names the worker in the list and in a run's log"),
  id: z.string().min(1).max(100).optional().describe('New at each start. It tells apart workers of one name'),
};

const abilities = z
  .array(z.string().max(100))
  .max(100)
  .default([])
  .describe('Which of jobs and limits it carries out. It gets no run that needs another');

const workerView = z.object({
  worker: z.string(),
  pool: name,
  instance: name.describe('Whose token it holds'),
  since: time.describe('When the running service first heard from it'),
  concurrency: z.int().nullable().describe('How many runs it has at once, if it has said'),
  runs: z.array(gateRunId).describe('The runs that it holds'),
  problem: z
    .object({ run: gateRunId, project: name, cause: z.string() })
    .nullable()
    .describe('The last run that it could not carry out, until it carries out one of that project'),
});

const reportedStep = stepResult.pick({ state: true }).extend({
  name: gateStep.shape.name,
  attempts: z.int().min(0).default(1),
  seconds: z.number().min(0).default(0),
});

export const runnerOperations = {
  list_workers: {
    description: 'The workers that run gates on other machines, what each holds or could not do, and their pools.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ pool: name.optional().describe('Only this pool') }),
    output: z.object({
      workers: z.array(workerView),
      pools: z
        .array(
          z.object({
            pool: name,
            projects: z.array(name).describe('Those whose gate runs there'),
            workers: z.int(),
            waiting: z.int().describe('Runs that no worker holds yet'),
          }),
        )
        .describe('Each pool that a gate or a worker names'),
    }),
  },
  announce_worker: {
    description:
      'As a worker, be listed for the next 30 s. With wait the call stays open for up to 20 s, and hanging up takes you off the list.',
    access: 'gate.report',
    projects: 'none',
    input: z.strictObject({
      ...introduction,
      concurrency: z.int().min(1).max(256).optional().describe('How many runs it has at once'),
      wait: waiting.wait.describe('Keep the call open'),
      waitSeconds: z.number().positive().max(20).default(10),
    }),
    output: z.object({ since: workerView.shape.since }),
  },
  claim_gate: {
    description:
      'As a worker, take a gate run that is on offer, and get what to run. Keep the claim alive with append_gate_log.',
    access: 'gate.report',
    projects: 'named',
    input: z.strictObject({ run: gateRunId, ...introduction, abilities }),
    output: z.object({
      run: gateRunId,
      claim: z.string(),
      silenceSeconds: z.number().describe('The claim lapses after this long without a call'),
      project: name,
      branch: z.string(),
      ref: z.string().describe('Fetch the commit by this ref, which exists while the run does'),
      base: commitId,
      commit: commitId,
      task: taskId.nullable(),
      slot: z.int(),
      gate: gateSettings,
      job: z
        .object({ name: z.string(), inputs: z.array(z.string()), tree: z.string().optional() })
        .optional()
        .describe('For a job: its steps may see only these inputs of the commit, which make this tree, and no history'),
      otherSecretFiles: z.array(z.string()).optional().describe("Files with secrets of the project's other jobs"),
      lfsUrl: z.string().optional(),
      steps: z.array(gateStep).describe('The steps that this change calls for'),
      reviewed: z.boolean().describe('If not, the run gets no secret'),
      keepsCaches: z.boolean(),
      quarantined: z.array(stepQuarantine).optional(),
      removals: z
        .int()
        .optional()
        .describe('How many earlier projects had this name. Their caches are not for this one'),
    }),
  },
  append_gate_log: {
    description:
      'Add to the log of a gate run that you are carrying out. With no text it only shows that you are alive.',
    access: 'gate.report',
    projects: 'named',
    input: z.strictObject({
      run: gateRunId,
      commit: commitId,
      claim,
      text: z.string().default(''),
      part: z.int().min(0).optional().describe('Rises with each call. A part that has been seen is not added again'),
    }),
    output: z.object({
      run: gateRunId,
      stop: z.boolean().describe('The run is no longer wanted: report it cancelled'),
    }),
  },
  report_tests: {
    description:
      'Before report_gate, send the tests of one step of a gate run that you are carrying out, or a part of them.',
    access: 'gate.report',
    projects: 'named',
    input: z.strictObject({
      run: gateRunId,
      commit: commitId,
      claim,
      step: gateStep.shape.name,
      part: z.int().min(0).max(10_000).default(0).describe('Each part has a number of its own. A repeat replaces it'),
      junit: z.string().optional().describe('One JUnit XML document'),
      tests: z.array(testResult).optional().describe('Tests that you have read yourself'),
      problem: reportProblem.optional().describe('Why the step has no report that can be used'),
    }),
    output: z.object({
      run: gateRunId,
      step: z.string(),
      tests: z.int().describe('How many the step has now'),
      problem: reportProblem.nullable(),
    }),
  },
  report_gate: {
    description:
      'Report how a gate run ended, for exactly the commit that it names. The first fitting report ends the run; a late, repeated or wrong one is refused and changes nothing.',
    access: 'gate.report',
    projects: 'named',
    input: z.strictObject({
      run: gateRunId,
      commit: commitId.describe('The commit that was tested'),
      claim,
      state: z
        .enum(['green', 'red', 'timeout', 'unavailable', 'cancelled'])
        .describe('unavailable: you could not run the steps, and another worker may. cancelled: you gave the run up'),
      steps: z
        .array(reportedStep)
        .max(1000)
        .optional()
        .describe('If given with green, every step of the run must be there and have passed'),
      failedStep: gateStep.shape.name.optional(),
      log: z.string().optional().describe("Added to the run's log: output, or a link to it"),
    }),
    output: gateRunView,
  },
} satisfies OperationGroup;
