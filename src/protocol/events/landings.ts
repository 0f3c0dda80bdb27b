import { z } from 'zod';
import { candidateId, commitId, decisionId, gateRunId, taskId } from '../fields.js';
import { combinedFile } from '../merges.js';
import { gateRunView } from '../views.js';
import { instance, kind, onBranch, words } from './event-kind.js';

const ofLanding = { ...onBranch, task: taskId, candidate: candidateId, decision: decisionId };
const ofGateRun = {
  ...onBranch,
  purpose: gateRunView.shape.purpose,
  candidate: candidateId.nullable(),
  commit: commitId,
  job: z.string().optional(),
};

/** Landings, and the gate runs that test them. */
export const landingEvents = {
  'landing.queued': kind('A landing passed its first check, and joined the queue.', 'LANDING', ofLanding),
  'landing.landed': kind('A landing moved its branch.', 'LANDING', {
    ...ofLanding,
    commit: commitId,
    approvedBy: z.array(instance).describe('The reviewers whose approval stood'),
    resolvedBy: instance.nullable(),
    run: gateRunId.nullable().describe('The green run that covers it, of the plain steps'),
    jobRuns: z.array(gateRunId).optional().describe('The same for each job that it needed'),
    waiverUsed: z.boolean().optional().describe('It landed without a green run that it needed'),
    waiveGate: words.nullable(),
    combined: z.array(combinedFile).optional().describe("The files that the project's merge rules made"),
    reconciledBy: instance.optional().describe('The person who accepted it, if it was found on a drifted branch'),
  }),
  'landing.refused': kind('A landing left the queue without landing.', 'LANDING', {
    ...ofLanding,
    code: z.string(),
    message: words,
    run: gateRunId.optional(),
  }),
  'gate.asked': kind('Someone asked for a gate run that lands nothing.', 'GATE-RUN', ofGateRun),
  'gate.started': kind('A gate run got a slot.', 'GATE-RUN', ofGateRun),
  'gate.ended': kind('A gate run ended.', 'GATE-RUN', {
    ...ofGateRun,
    state: gateRunView.shape.state,
    tree: z.string().describe('For a job, cut down to its inputs'),
    inputs: z.array(z.string()).optional(),
    failedStep: z.string().nullable(),
    flaky: z.array(z.string()).describe('The steps that passed only on a retry'),
  }),
};
