import { z } from 'zod';
import { candidateId, name, taskId, text, time } from '../fields.js';
import { branchPattern } from '../settings/project-settings.js';
import { autoLandRule, ruleFacts } from '../settings/rule-settings.js';
import type { OperationGroup } from './operation.js';

const ruleView = z.object({
  project: z.string(),
  branch: z.string().nullable().describe("The key of `branches` under which it stands; null for the project's own"),
  rule: autoLandRule,
  state: ruleFacts.shape.state,
  reason: z.string().nullable().describe('Why it is not on'),
  setBy: z.string().describe("An administrator, or 'the operator' after a hand edit"),
  setAt: time,
  landedToday: z.int().describe('In the last 24 hours'),
  landed: z.int(),
});

const ruleList = z.object({
  on: z.boolean().describe('False while all rules are switched off'),
  rules: z.array(ruleView),
});

const miss = z.object({ bound: z.string(), message: z.string() });

export type RuleView = z.output<typeof ruleView>;
export type Miss = z.output<typeof miss>;

const branch = branchPattern.optional().describe("A branch or pattern, whose rules replace the project's there");

export const ruleOperations = {
  list_rules: {
    description: 'The rules that approve merges in the place of a person, with who set each and whether it is on.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ project: name.optional() }),
    output: ruleList,
  },
  set_rule: {
    description:
      'Add a rule to autoLand, or replace the one of that name. What it approves is approved by you, and it lapses if you are revoked. For administrators.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ project: name, rule: autoLandRule, branch }),
    output: ruleList.extend({ warnings: z.array(z.string()) }),
  },
  remove_rule: {
    description: 'Remove a rule. What it approved and has not landed goes to people. For administrators.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ project: name, name, branch }),
    output: ruleList,
  },
  restore_rule: {
    description: 'Put a suspended or lapsed rule back in force. A lapsed one becomes yours. For administrators.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ project: name, name, reason: text.optional() }),
    output: ruleList,
  },
  switch_rules: {
    description:
      'Switch all rules of all projects off, or on again. What they approved and has not landed goes to people. For administrators.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({ on: z.boolean(), reason: text.optional() }),
    output: ruleList,
  },
  try_rule: {
    description: "What a proposed rule would have taken of the project's latest tasks. It changes nothing.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      project: name,
      rule: autoLandRule,
      branch,
      limit: z.int().min(1).max(1000).default(100).describe('How many tasks'),
    }),
    output: z.object({
      taken: z.int(),
      tasks: z.array(
        z.object({
          task: taskId,
          title: z.string(),
          state: z.enum(['open', 'landed', 'closed']),
          taken: z.boolean(),
          misses: z.array(miss),
          unchecked: z.boolean().describe('Its gate or a check for a flag never answered, and is taken to pass'),
          rejected: z.boolean().describe('Someone refused it, sent it back or reverted it'),
        }),
      ),
    }),
  },
  explain_task: {
    description: 'Why a rule did or did not approve a task, rule by rule.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ task: taskId }),
    output: z.object({
      task: taskId,
      candidate: candidateId.nullable(),
      outcome: z.enum(['taken', 'waiting', 'not-taken']),
      summary: z.string(),
      approval: z
        .object({ rule: autoLandRule, facts: ruleFacts, at: time })
        .nullable()
        .describe('The rule as it was when it approved, and the facts that met it'),
      rules: z
        .array(z.object({ name: z.string(), misses: z.array(miss), awaits: z.array(z.string()) }))
        .describe('Each rule as it stands now; empty once one has approved'),
    }),
  },
} satisfies OperationGroup;
