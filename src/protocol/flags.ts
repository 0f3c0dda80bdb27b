import { z } from 'zod';
import { gateRunId } from './fields.js';

export const TEST_FLAGS = ['tests-weakened', 'tests-dropped'] as const;
export const CONTENT_FLAGS = ['secret', 'conflict-markers', 'large-file', 'path-collision'] as const;

/** In the order in which they are shown. */
export const FLAG_KINDS = [...TEST_FLAGS, ...CONTENT_FLAGS] as const;

/** A larger file is flagged, and is not searched. A search that takes longer has no answer. */
export const FLAG_LIMITS = { fileBytes: 5 * 2 ** 20, searchSeconds: 120 } as const;

export const flagKind = z.enum(FLAG_KINDS);

export const flagView = z.object({
  kind: flagKind,
  paths: z.array(z.string()),
  message: z.string(),
  evidence: z.array(z.string()).describe('Lines that say where to look, or what fails. They never hold a secret'),
  run: gateRunId.nullable().describe('The gate run that shows it'),
});

export const openCheckView = z.object({
  kind: flagKind,
  state: z.enum(['pending', 'unanswered']).describe('unanswered: it ended, and could say neither yes nor no'),
  message: z.string(),
});

/** What is shown first wherever a candidate is shown. */
export const flagFields = {
  flags: z.array(flagView).describe('Facts about the candidate that a reader could miss. They refuse nothing'),
  openChecks: z.array(openCheckView).describe('The flags of which it is not known whether they apply'),
};

export type FlagKind = z.output<typeof flagKind>;
export type TestFlagKind = (typeof TEST_FLAGS)[number];
export type FlagView = z.output<typeof flagView>;
export type OpenCheckView = z.output<typeof openCheckView>;
export type FlagFields = z.output<z.ZodObject<typeof flagFields>>;
