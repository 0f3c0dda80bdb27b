import { z } from 'zod';
import { commitId } from './fields.js';

export const joinView = z.object({
  branch: z.string(),
  commit: commitId.describe("The newest of that branch's commits that it brings"),
  discarded: z.array(z.string()).describe('Paths that the branch has changed, and the candidate leaves as they are'),
  discardedCount: z.int().describe('How many there are. Only the first are listed'),
});

export const combinedFile = z.object({ path: z.string(), with: z.enum(['union', 'regenerate']) });

/** Another protected branch, whose commits a candidate brings. */
export type Join = z.output<typeof joinView>;
/** A file that conflicted, and that one of the project's rules has made instead. */
export type CombinedFile = z.output<typeof combinedFile>;
