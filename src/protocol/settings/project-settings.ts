import { z } from 'zod';
import { branchName, name } from '../fields.js';
import { STRATEGIES } from '../strategies.js';
import { forgeSettings } from './forge-settings.js';
import { gateSettings, globs } from './gate-settings.js';
import { mergeRules } from './merge-settings.js';
import { autoLand } from './rule-settings.js';

const reviewRule = z.strictObject({
  from: z.array(name).min(1).describe('Roles, groups or instances'),
  count: z.int().min(1).default(1),
  paths: globs.min(1).optional().describe('The rule applies only when the change touches one of these'),
  only: z.boolean().optional().describe('A person who is not in `from` does not count for this rule'),
});

export const branchPattern = z
  .string()
  .refine(
    (pattern) => branchName.safeParse(pattern.replaceAll('*', 'x')).success && !pattern.startsWith('refs/'),
    'expected a branch name such as main, or a pattern such as release/*',
  );

const projectFields = z.strictObject({
  protect: z.array(branchPattern).min(1).optional().describe("Default: the source's default branch"),
  strategy: z.enum(STRATEGIES).default('merge'),
  merges: mergeRules.optional(),
  reviews: z.array(reviewRule).default([{ from: ['reviewer', 'maintainer'], count: 1 }]),
  codeOwners: z
    .boolean()
    .optional()
    .describe("Each changed file also needs the approval of an owner, by the CODEOWNERS file on the branch's tip"),
  peoplePaths: globs.default([]).describe('A change to one of these needs a decision that a person resolved'),
  testPaths: globs
    .optional()
    .describe(
      'The tests and their settings, which are checked for flags. Under autoLand the default is the usual ones',
    ),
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

type Stated<Shape> = {
  [Key in keyof Shape]: z.ZodOptional<
    Shape[Key] extends z.ZodDefault<infer Inner> ? Inner : Extract<Shape[Key], z.ZodType>
  >;
};

/** The same fields with no defaults, since what a branch leaves out is the project's. */
function stated<Shape extends Record<string, z.ZodType>>(shape: Shape): Stated<Shape> {
  const fields = Object.entries(shape).map(([key, field]) => [
    key,
    z.optional(field instanceof z.ZodDefault ? field.unwrap() : field),
  ]);
  return Object.fromEntries(fields);
}

export const branchSettings = z.strictObject({
  ...stated(projectFields.pick({ strategy: true, merges: true, reviews: true, autoLand: true }).shape),
  gate: z
    .strictObject(stated(gateSettings.shape))
    .optional()
    .describe("Each field replaces that of the project's gate"),
});

export const projectSettings = projectFields.extend({
  branches: z
    .record(branchPattern, branchSettings)
    .optional()
    .describe("Settings that replace the project's on some protected branches, by name or pattern. The closest wins"),
});

export type BranchSettings = z.output<typeof branchSettings>;
export type ProjectSettings = z.output<typeof projectSettings>;
export type ReviewRule = z.output<typeof reviewRule>;
