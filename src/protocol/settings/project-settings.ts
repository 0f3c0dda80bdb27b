import { z } from 'zod';
import { branchName, name } from '../fields.js';
import { forgeSettings } from './forge-settings.js';
import { gateSettings, globs } from './gate-settings.js';
import { autoLand } from './rule-settings.js';

const reviewRule = z.strictObject({
  from: z.array(name).min(1).describe('Roles or instances'),
  count: z.int().min(1).default(1),
  paths: globs.min(1).optional().describe('The rule applies only when the change touches one of these'),
});

const branchPattern = z
  .string()
  .refine(
    (pattern) => branchName.safeParse(pattern.replaceAll('*', 'x')).success && !pattern.startsWith('refs/'),
    'expected a branch name such as main, or a pattern such as release/*',
  );

export const projectSettings = z.strictObject({
  protect: z.array(branchPattern).min(1).optional().describe("Default: the source's default branch"),
  strategy: z.enum(['merge', 'squash']).default('merge'),
  reviews: z.array(reviewRule).default([{ from: ['reviewer', 'maintainer'], count: 1 }]),
  peoplePaths: globs.default([]).describe('A change to one of these needs a decision that a person resolved'),
  testPaths: globs
    .optional()
    .describe('The tests and their settings. A change that edits one is marked for its reader'),
  autoLand: autoLand.optional(),
  twoPerson: z.boolean().default(false).describe('People may not approve their own work either'),
  requireTask: z.boolean().default(false).describe('Take work only for a task that a pm or a person opened'),
  keepBranches: z
    .array(branchPattern)
    .optional()
    .describe('Working branches that stay after they land; ["*"] keeps all'),
  gate: gateSettings,
  ...forgeSettings,
});

export type ProjectSettings = z.output<typeof projectSettings>;
export type ReviewRule = z.output<typeof reviewRule>;
