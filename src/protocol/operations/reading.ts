import { z } from 'zod';
import { candidateId, commitId, cursor, nextCursor, path, taskOrCandidate } from '../fields.js';
import type { OperationGroup } from '../operation.js';

const paged = {
  candidate: taskOrCandidate.describe('A candidate, or a task for its latest round'),
  cursor,
  pageBytes: z.int().min(1000).max(4_000_000).default(256_000).describe('About how large a page may be'),
};

const kind = z.enum(['file', 'executable', 'symlink', 'submodule']);

export const readingOperations = {
  read_diff: {
    description: "The candidate's change, from its base to its commit: exactly what would land. Read every page.",
    access: 'read',
    input: z.strictObject({
      ...paged,
      paths: z.array(path).max(1000).optional().describe('Only these files or folders'),
      since: candidateId.optional().describe('An earlier round: show only what the author changed after it'),
    }),
    output: z.object({
      candidate: candidateId,
      base: commitId,
      commit: commitId,
      files: z.array(
        z.object({
          path: z.string(),
          oldPath: z.string().nullable(),
          status: z.enum(['added', 'modified', 'deleted', 'renamed', 'retyped']),
          kind: kind.nullable(),
          oldKind: kind.nullable(),
          binary: z.boolean(),
          added: z.int(),
          removed: z.int(),
        }),
      ),
      patch: z.string(),
      cursor: nextCursor,
    }),
  },
  read_file: {
    description: 'One file as it is in the candidate.',
    access: 'read',
    input: z.strictObject({ ...paged, path }),
    output: z.object({
      path: z.string(),
      kind,
      bytes: z.int(),
      binary: z.boolean(),
      text: z.string(),
      cursor: nextCursor,
    }),
  },
} satisfies OperationGroup;
