import { z } from 'zod';
import { globs } from './gate-settings.js';

const paths = globs.min(1);

const unionRule = z.strictObject({
  paths,
  with: z.literal('union').describe('Where both sides only insert lines at one place, both are kept'),
});

const regenerateRule = z.strictObject({
  paths,
  with: z.literal('regenerate').describe("A command makes the files again, starting from the tip's"),
  run: z.string().regex(/\S/, 'expected a command').describe('A shell command, run at the root of the merged tree'),
});

export const mergeRules = z
  .array(z.discriminatedUnion('with', [unionRule, regenerateRule], 'expected "union" or "regenerate"'))
  .describe('How files that conflict are combined. The first rule that names a file decides');

export type MergeRule = z.output<typeof mergeRules>[number];
export type RegenerateRule = z.output<typeof regenerateRule>;
