import { z } from 'zod';
import { account, name } from '../fields.js';
import { globs } from './gate-settings.js';

const bound = z.int().min(1).optional();

/** An administrator's standing approval. A bound that is left out does not bind. */
export const autoLandRule = z.strictObject({
  name,
  paths: globs.min(1).optional().describe('Every path that the change touches is one of these'),
  maxLines: bound.describe('Lines added and removed, at most. A change to a binary file exceeds any number'),
  maxFiles: bound.describe('Files changed, at most. A renamed file counts under both names'),
  authors: z
    .array(z.union([name, account], 'expected a role, an instance or LOGIN@HOST'))
    .min(1)
    .optional()
    .describe('Every author is one of these roles, instances or accounts. Those of a pull request must be named'),
  perDay: bound.describe('Landings in any 24 hours, at most'),
  secrets: z.boolean().optional().describe('Its gate runs may get secrets, or go to an outside CI, with no review'),
});

export const autoLand = z
  .array(autoLandRule)
  .max(100)
  .refine((rules) => new Set(rules.map((rule) => rule.name)).size === rules.length, 'rule names must differ')
  .describe('Rules that approve a merge in the place of a person. The first that holds takes the change');

export type AutoLandRule = z.output<typeof autoLandRule>;

/** What a rule is judged on. The trail keeps it with each approval. */
export const ruleFacts = z.object({
  state: z.enum(['on', 'off', 'suspended', 'lapsed']).describe('Of the rule'),
  setBy: z.string().describe('Whose approval the rule is'),
  ownWork: z.boolean().describe('The project sets twoPerson, and the work is that of whoever set the rule'),
  paths: z.array(z.string()),
  reserved: z.array(z.string()).describe('Those of the paths that are in peoplePaths'),
  untested: z.array(z.string()).describe('Those of the paths that the gate does not see'),
  lines: z.int().nullable().describe('Added and removed; null if a file is binary, or git has not counted yet'),
  authors: z.array(z.object({ name: z.string(), role: z.string().nullable() })),
  landedToday: z.int().describe("The rule's landings in the last 24 hours, and those on their way"),
  needsSecrets: z.boolean().describe('Its gate run needs a secret or an outside CI'),
  fromForge: z.boolean().describe('It brings commits from the forge, which anyone may have written'),
  pullAuthors: z.array(z.string()).optional().describe('Who opened, or pushed to, a pull request that it brings'),
  joinsBranch: z.boolean().describe("It brings another protected branch's commits"),
  stoppedIn: z.array(z.string()).describe('The tasks in which someone refused this work, or sent it back'),
  flags: z.array(z.string()),
  unanswered: z.array(z.string()).describe('The flags whose check has not ended with an answer'),
});

export type RuleFacts = z.output<typeof ruleFacts>;
