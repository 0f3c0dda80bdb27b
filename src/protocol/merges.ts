import { z } from 'zod';
import { commitId } from './fields.js';
import { mergeRules } from './settings/merge-settings.js';
import { STRATEGIES } from './strategies.js';

export const joinView = z.object({
  branch: z.string(),
  commit: commitId.describe("The newest of that branch's commits that it brings"),
  discarded: z.array(z.string()).describe('Paths that the branch has changed, and the candidate leaves as they are'),
  discardedCount: z.int().describe('How many there are. Only the first are listed'),
});

export const combinedFile = z.object({ path: z.string(), with: z.enum(['union', 'regenerate']) });

const confinement = z.object({
  sandbox: z.enum(['bwrap', 'none']),
  network: z.boolean(),
  timeoutSeconds: z.number(),
  env: z.record(z.string(), z.string()).describe("Those of the gate's variables that are plain text, and so no secret"),
});

export const mergingView = z.object({
  strategy: z.enum(STRATEGIES),
  merges: mergeRules,
  confinement: confinement.nullable().describe('How a `regenerate` command is run; null if no rule has one'),
});

/** What a checkout needs to merge with a branch as the service would. */
export type MergingView = z.output<typeof mergingView>;
export type Confinement = z.output<typeof confinement>;
/** Another protected branch, whose commits a candidate brings. */
export type Join = z.output<typeof joinView>;
/** A file that conflicted, and that one of the project's rules has made instead. */
export type CombinedFile = z.output<typeof combinedFile>;
