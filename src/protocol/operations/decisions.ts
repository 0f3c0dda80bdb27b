import { z } from 'zod';
import { action, commitId, cursor, decisionId, nextCursor, text, waiting } from '../fields.js';
import { decisionView } from '../views.js';
import type { OperationGroup } from './operation.js';

const short = z.string().max(1000);

export const decisionOperations = {
  raise_decision: {
    description:
      "Ask for permission to do one action on one target. A crossRole action, or a gated one that cites the current spec, goes to the domain's arbiter; a hard wait or an uncited gated action goes to people. You get a DECISION message; then pass the id as `decision` to the operation. Only you can use it, once.",
    access: 'party',
    projects: 'named',
    input: z.strictObject({
      action,
      target: short.min(1).describe('What the action is aimed at. For git.merge.protected: the task, such as T-1'),
      question: text.describe('The question, with your reasons'),
      options: z
        .array(z.strictObject({ key: short, label: short }))
        .max(50)
        .describe('At least two, with distinct keys. One key must be the approvalChoice'),
      recommendation: short.describe('Exactly one option key and nothing else; the reason belongs in the question'),
      approvalChoice: short.default('yes').describe('The key that authorizes. Default yes; always yes for a merge'),
      domain: short.default('delivery').describe('technical or delivery (default): picks the arbiter'),
      project: short.optional().describe('To cite the spec, give project, spec_path and spec_commit from read_spec'),
      spec_path: short.optional(),
      spec_commit: short.optional(),
      commit: commitId
        .optional()
        .describe('For git.push.tag: the commit to tag. Default: any that has been a protected tip'),
    }),
    output: decisionView,
  },
  resolve_decision: {
    description: 'Answer a decision that came to you, once. Only the option marked `authorizes` allows the action.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({
      decision: decisionId,
      choice: short.describe('One option key'),
      reason: text.optional(),
      waiveGate: text.optional().describe('Administrators only: a reason to land without the gate'),
      override: decisionId
        .optional()
        .describe("People only: another person's refusal of this round, to override with a reason"),
    }),
    output: decisionView,
  },
  pass_decision: {
    description: 'Hand a decision that came to you on to people, when it is not yours to judge.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({ decision: decisionId, reason: text }),
    output: decisionView,
  },
  revoke_decision: {
    description: 'Take back a decision that has not been used. For its resolver, or a person.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({ decision: decisionId, reason: text }),
    output: decisionView,
  },
  show_decision: {
    description:
      'A decision; for a merge, with its candidate, verdicts and gate result. With wait, once it is no longer open.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ decision: decisionId, ...waiting }),
    output: decisionView,
  },
  list_decisions: {
    description: 'Decisions, newest first. Only live ones (open, or approved and unspent) unless you ask for all.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ all: z.boolean().default(false), limit: z.int().min(1).max(500).default(100), cursor }),
    output: z.object({ decisions: z.array(decisionView), cursor: nextCursor }),
  },
} satisfies OperationGroup;
