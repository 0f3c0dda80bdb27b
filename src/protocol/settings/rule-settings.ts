import { z } from 'zod';
import { name } from '../fields.js';
import { globs } from './gate-settings.js';

const bound = z.int().min(1).optional();

/** An administrator's standing approval. A bound that is left out does not bind. */
export const autoLandRule = z.strictObject({
  name,
  paths: globs.min(1).optional().describe('Every path that the change touches is one of these'),
  maxLines: bound.describe('Lines added and removed, at most. A change to a binary file exceeds any number'),
  maxFiles: bound.describe('Files changed, at most. A renamed file counts under both names'),
  authors: z.array(name).min(1).optional().describe('Every author is one of these roles or instances'),
  perDay: bound.describe('Landings in any 24 hours, at most'),
  secrets: z.boolean().optional().describe('Its gate runs may get secrets, or go to an outside CI, with no review'),
});

export const autoLand = z
  .array(autoLandRule)
  .max(100)
  .refine((rules) => new Set(rules.map((rule) => rule.name)).size === rules.length, 'rule names must differ')
  .describe('Rules that approve a merge in the place of a person. The first that holds takes the change');

export type AutoLandRule = z.output<typeof autoLandRule>;
