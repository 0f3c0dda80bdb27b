import { z } from 'zod';
import { type GateSettings, globs } from './gate-settings.js';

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

/**
 * The gate whose steps a `regenerate` command stands in for. The command never runs on a worker or an outside CI, so a
 * gate that has one lends it nothing that was meant for that machine, least of all the lack of a sandbox.
 */
export function regeneratingGate(gate: GateSettings): GateSettings {
  const elsewhere = { sandbox: 'bwrap', env: undefined, copyFiles: undefined, readPaths: undefined } as const;
  return { ...gate, lfs: 'pointers', teardown: undefined, ...(gate.runner && elsewhere) };
}
