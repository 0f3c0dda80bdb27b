import { z } from 'zod';
import { action, candidateId, commitId, decisionId, landingId, taskId } from '../fields.js';
import { autoLandRule, ruleFacts } from '../settings/rule-settings.js';
import { instance, kind, project, reason, words } from './event-kind.js';

const ofDecision = {
  action,
  target: z.string(),
  project: project.optional().describe('Where the target is a task or a candidate'),
  task: taskId.optional(),
  candidate: candidateId.optional().describe('Of a merge decision'),
};

const given = z.string().optional();
const ofPush = z.string().nullish().describe('Of a pushed ref: the object that it named before, and then after');

/** Decisions, and each use of authority or refusal of it. */
export const decisionEvents = {
  'decision.raised': kind('A decision was raised.', 'DECISION', {
    ...ofDecision,
    question: words,
    route: instance.describe("Whom it went to; 'human' is any person"),
    rule: z.string().describe('The rule that sent it there'),
    commit: commitId.optional().describe('The commit that a tag is to be on'),
  }),
  'decision.passed': kind('An arbiter handed a decision on to people.', 'DECISION', { ...ofDecision, reason: words }),
  'decision.resolved': kind('A decision was answered.', 'DECISION', {
    ...ofDecision,
    state: z.enum(['approved', 'refused']),
    choice: z.string(),
    reason,
    waiveGate: words.nullable().describe('The reason to land without the gate'),
    rule: autoLandRule.optional().describe('If a rule approved: its text'),
    facts: ruleFacts.optional().describe('What met the rule'),
  }),
  'decision.waived': kind('A person waived the gate for a merge that was already approved.', 'DECISION', {
    ...ofDecision,
    waiveGate: words,
  }),
  'decision.overridden': kind('The actor approved a merge that someone else had refused or revoked.', 'DECISION', {
    ...ofDecision,
    by: instance.describe('Who had said no'),
    reason,
  }),
  'decision.revoked': kind('An unspent decision was taken back.', 'DECISION', { ...ofDecision, reason: words }),
  'decision.voided': kind('A decision can no longer be used.', 'DECISION', {
    ...ofDecision,
    code: z.string(),
    reason: words,
  }),
  'decision.consumed': kind('A decision was spent.', 'DECISION', ofDecision),
  'action.allowed': kind('The actor used its authority.', "The action's target", {
    action,
    target: z.string(),
    classification: z.enum(['within', 'cross', 'gated']),
    decision: decisionId.optional().describe('The decision that allowed it'),
    project: project.optional(),
    task: taskId.optional().describe('Of a submit'),
    landing: landingId.optional().describe('Of a landing that was queued'),
    ref: given.describe('Of a push'),
    from: ofPush,
    to: ofPush,
    commit: commitId.optional().describe('Of a report on a gate run, as are state and worker'),
    state: given,
    worker: given,
  }),
  'action.refused': kind(
    'A call, push or sign-in was refused. The optional fields are from its input, as it was given.',
    'What the call named, or none',
    {
      operation: z.string(),
      code: z.string(),
      message: words,
      refs: z.array(z.string()).optional().describe('The first refs of a push'),
      action: given,
      target: given,
      project: given,
      task: given,
      candidate: given,
      thread: given,
      decision: given,
      landing: given,
      run: given,
      instance: given,
    },
  ),
  'refusals.counted': kind(
    "Refusals past a caller's hourly allowance, which have no events of their own.",
    'INSTANCE',
    {
      codes: z.record(z.string(), z.int()).describe('How many, by code'),
      project: z.string().optional().describe('The one that they all concerned, if any'),
    },
  ),
};
