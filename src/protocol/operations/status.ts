import { z } from 'zod';
import { branchView } from '../views.js';
import { forgeOperations } from './forge.js';
import type { OperationGroup } from './operation.js';

export const statusOperations = {
  show_status: {
    description: "Each project at a glance: its branches, open and queued work, running gates and its mirror's lag.",
    access: 'read',
    projects: 'visible',
    input: z.strictObject({}),
    output: z.object({
      projects: z.array(
        z.object({
          project: z.string(),
          unavailable: z.string().nullable().describe('Why the project is out of service'),
          branches: z.array(branchView),
          openTasks: z.int(),
          queued: z.int().describe('Landings that have not ended'),
          gating: z.int().describe('Gate runs under way'),
          mirror: forgeOperations.sync_mirror.output.nullable(),
        }),
      ),
      businessProblem: z.string().nullable().describe('Why the business file on disk is not the one in force'),
      inbox: z.int().describe('How many things wait on the caller'),
    }),
  },
} satisfies OperationGroup;
