import { z } from 'zod';
import { candidateId, commitId, decisionId, gateRunId, landingId, name, taskId, time } from '../fields.js';
import { combinedFile } from '../merges.js';
import { gateRunView, taskSummary, verdictView } from '../views.js';
import type { OperationGroup } from './operation.js';

const landingGrounds = z.object({
  landing: landingId,
  task: taskId,
  title: z.string(),
  candidate: candidateId,
  authors: z.array(z.string()).describe('The instances that submitted the task, or pushed its commits'),
  verdicts: z.array(verdictView.omit({ comments: true })).describe('On every round, oldest first'),
  approvedBy: z.array(z.string()).describe('The reviewers whose approval stood'),
  decision: decisionId,
  resolvedBy: z.string().nullable().describe('Who approved the merge, or rule:NAME'),
  ruleSetBy: z.string().nullable().describe('Whose approval that rule was'),
  gateRuns: z
    .array(gateRunView.pick({ run: true, job: true, commit: true, steps: true, endedAt: true }))
    .describe('The green gate runs that let it land'),
  waiver: z
    .object({ by: z.string(), reason: z.string(), used: z.boolean().describe('It landed without a green gate run') })
    .nullable(),
  quarantines: z
    .array(z.object({ run: gateRunId, test: z.string(), by: z.string(), reason: z.string() }))
    .describe('Those without which a gate run would have been red'),
  combined: z.array(combinedFile).describe("The files that the project's merge rules made"),
  reconciledBy: z.string().nullable().describe('The person who accepted it, if it was found on a drifted branch'),
});

const arrival = z.object({
  branch: z.string(),
  how: z
    .enum(['landed', 'adopted', 'created', 'accepted'])
    .describe('adopted: it was there when the branch became protected. accepted: a person reconciled drift'),
  commit: commitId.describe('What the branch moved to'),
  by: z.string(),
  at: time,
  seq: z.int().describe('The event of the trail that records the move'),
  reason: z.string().nullable().describe('Why drift was accepted'),
  rewritten: z.boolean().describe('The branch got its change by a squash or a rebase, and not the commit itself'),
  stillThere: z.boolean().describe('False if the branch has since been rewritten without it'),
  landing: landingGrounds.nullable(),
});

export type LandingGrounds = z.output<typeof landingGrounds>;
export type Arrival = z.output<typeof arrival>;

export const auditOperations = {
  show_commit: {
    description: 'Who wrote, reviewed, approved and tested a commit, and how it reached each protected branch.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      project: name,
      commit: z
        .string()
        .toLowerCase()
        .regex(/^[0-9a-fA-F]{4,40}$/, 'expected a commit id, or at least its first four characters'),
    }),
    output: z.object({
      project: z.string(),
      commit: commitId,
      subject: z.string(),
      author: z.string().describe('As git names them, which nothing checks'),
      pushers: z.array(z.string()).describe('The instances that pushed it'),
      tasks: z.array(taskSummary.pick({ task: true, state: true })).describe('Those of which any round brought it'),
      arrivals: z.array(arrival).describe('Oldest first. None if it never reached a protected branch'),
    }),
  },
} satisfies OperationGroup;
