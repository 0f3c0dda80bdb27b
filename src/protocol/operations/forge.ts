import { z } from 'zod';
import { branchName, commitId, name, taskId, time } from '../fields.js';
import { forgeApiSettings, forgeApp, forgeCredential, lfsUrl, mirrorSettings } from '../settings/forge-settings.js';
import type { OperationGroup } from './operation.js';
import { reviewOperations } from './reviews.js';

const mirroredBranch = z.object({
  branch: z.string(),
  state: z.enum(['current', 'behind', 'diverged']),
  tip: commitId,
  upstream: commitId.nullable().describe('Where upstream had the branch when it was last seen'),
  behind: z.int().describe('How many landings upstream lacks'),
  behindSince: time.nullable(),
  upstreamOnly: z.int().describe('How many commits upstream has that never landed'),
  task: taskId.nullable().describe('The open task that brings those commits in'),
});

const forgeView = z.object({
  kind: forgeApiSettings.shape.kind,
  url: z.string(),
  pullRequests: z
    .array(
      z.object({
        number: z.int(),
        url: z.string(),
        account: z.string().describe("Its author's"),
        task: taskId.nullable(),
        refusal: z.string().nullable().describe('Why its head was not taken'),
      }),
    )
    .describe('The open ones that are followed'),
  failure: z.string().nullable(),
  failingSince: time.nullable(),
});

const mirrorView = z.object({
  project: z.string(),
  url: z.string(),
  state: z.enum(['current', 'behind', 'diverged', 'failing']),
  branches: z.array(mirroredBranch),
  differingTags: z.array(z.string()).describe('Tags that name another object upstream, and are left as they are'),
  checkedAt: time.nullable().describe('When the last attempt ended'),
  failure: z.string().nullable(),
  failingSince: time.nullable(),
  nextAt: time.nullable().describe('When the next attempt is due'),
  forge: forgeView.nullable().describe('How its pull requests are followed, if they are'),
});

export type MirroredBranch = z.output<typeof mirroredBranch>;
export type MirrorView = z.output<typeof mirrorView>;

const { request_review } = reviewOperations;

export const forgeOperations = {
  set_forge: {
    description:
      "Change a project's mirror, forge, Git LFS store or secrets for these. What is left out stays; null removes it. A credential is offered only to the hosts that the URLs name when it is set.",
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({
      project: name,
      mirror: mirrorSettings.extend({ pollSeconds: mirrorSettings.shape.pollSeconds.unwrap().optional() }).nullish(),
      lfsUrl: lfsUrl.nullish(),
      forge: forgeApiSettings.partial().extend({ url: forgeApiSettings.shape.url.nullable() }).nullish(),
      credential: forgeCredential.nullish(),
      app: forgeApp.nullish().describe('A GitHub App, in the place of a credential'),
      webhookSecret: z.string().min(16).max(1000).nullish().describe('With which the forge signs its webhooks'),
    }),
    output: z.object({
      project: z.string(),
      mirror: mirrorSettings.nullable(),
      lfsUrl: z.string().nullable(),
      credentialFor: z.array(z.string()).describe('The hosts for which a credential is kept'),
      forge: forgeApiSettings.nullable(),
      appId: z.string().nullable(),
      webhookUrl: z.string().nullable().describe('Where the forge may send its webhooks, once they have a secret'),
    }),
  },
  show_mirror: {
    description:
      "How far each project's mirror lags, whether upstream has moved on its own, and which pull requests are followed.",
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ project: name.optional() }),
    output: z.object({ mirrors: z.array(mirrorView) }),
  },
  sync_mirror: {
    description:
      'Push to upstream and look at its pull requests now, whatever the back-off, and answer when that has ended.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({ project: name }),
    output: mirrorView,
  },
  submit_upstream: {
    description:
      "Submit a pull request or a branch of the project's mirror. You become an author of it, and no gate runs its code before a review approves it. The same ref again continues its task.",
    access: 'review.request',
    projects: 'named',
    input: request_review.input.omit({ branch: true }).extend({
      ref: branchName.describe('Such as refs/pull/7/head, or the name of a branch upstream'),
      commit: commitId.optional().describe('Refuse unless the ref is at this commit'),
    }),
    output: request_review.output.extend({ branch: z.string().describe('The name under which it was submitted') }),
  },
} satisfies OperationGroup;
