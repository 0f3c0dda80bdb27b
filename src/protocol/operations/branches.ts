import { z } from 'zod';
import { branchName, commitId, name, taskId, text, usingDecision } from '../fields.js';
import { branchPattern, branchSettings } from '../settings/project-settings.js';
import { mergingView } from '../merges.js';
import { branchView, taskView } from '../views.js';
import type { OperationGroup } from './operation.js';
import { reviewOperations } from './reviews.js';

const written = {
  access: 'review.request',
  projects: 'named',
  output: reviewOperations.request_review.output,
} as const;
const ON_CONFLICT = 'On a conflict it answers merge-conflict, and leaves a task open for you to mend.';

const ofPattern = {
  project: name,
  branch: branchPattern.describe('A protected branch, or a pattern such as release/*'),
};
const pauseView = branchView.extend({
  covers: z.array(z.string()).describe('The protected branches that match now. A pattern has no tip of its own'),
});

export const branchOperations = {
  revert_task: {
    ...written,
    description: `Submit, in your name, a change that undoes a landed task. ${ON_CONFLICT}`,
    input: z.strictObject({ task: taskId, reason: text, ...usingDecision }),
  },
  backport_task: {
    ...written,
    description: `Submit a landed task's change to another protected branch. Its authors stay authors. ${ON_CONFLICT}`,
    input: z.strictObject({ task: taskId, into: branchName, ...usingDecision }),
  },
  propose_merge: {
    ...written,
    description: `Submit, in your name, a merge of one protected branch into another. ${ON_CONFLICT}`,
    input: z.strictObject({ project: name, from: branchName, into: branchName, ...usingDecision }),
  },
  show_branch: {
    description: 'A protected branch: its tip, its pauses, and the settings that hold for it.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ project: name, branch: branchName }),
    output: branchView.extend({
      found: commitId.nullable().describe('Where its ref is now: the tip, unless it has drifted'),
      merging: mergingView.describe('What a sync goes by'),
      settings: z.array(
        z.object({
          setting: branchSettings.keyof(),
          pattern: z.string().nullable().describe("The entry of `branches` that gives it; null for the project's own"),
          lines: z.array(z.string()).describe('Its value in words, without commands or secrets'),
        }),
      ),
    }),
  },
  pause_branch: {
    description: 'Stop landing on a branch, or on all that match a pattern. Their queues are kept.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({ ...ofPattern, reason: text.optional() }),
    output: pauseView,
  },
  resume_branch: {
    description: 'Start landing again on a paused branch, or end every pause that lies within a pattern.',
    access: 'people',
    projects: 'named',
    input: z.strictObject(ofPattern),
    output: pauseView,
  },
  exempt_task: {
    description: 'Let one task land on a paused branch. It needs its reviews, decision and gate as ever.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({ task: taskId, reason: text }),
    output: taskView,
  },
} satisfies OperationGroup;
