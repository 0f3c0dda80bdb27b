import { z } from 'zod';
import { candidateId, commitId, cursor, nextCursor, path, taskOrCandidate, time } from '../fields.js';
import type { OperationGroup } from './operation.js';

const paged = {
  candidate: taskOrCandidate.describe('A candidate, or a task for its latest round'),
  cursor,
  pageBytes: z.int().min(1000).max(4_000_000).default(256_000).describe('How large a page may be, as JSON'),
};

const side = z.enum(['candidate', 'base']).default('candidate').describe('base: the tree from before the change');
const paths = z.array(path).max(1000).optional().describe('Only these files or folders. They are names, not globs');
const asText = z.boolean().default(false).describe('Show the content of files that hold a NUL byte too');
const note = z.string().nullable().describe('What is not shown, or is shown in an unusual way, and why');
const kind = z.enum(['file', 'executable', 'symlink', 'submodule']);

const changedFile = z.object({
  path: z.string(),
  oldPath: z.string().nullable().describe('Of a renamed file'),
  status: z.enum(['added', 'modified', 'deleted', 'renamed', 'retyped']),
  kind: kind.nullable(),
  oldKind: kind.nullable(),
  binary: z.boolean().describe('The patch leaves its content out; the note says why'),
  added: z.int(),
  removed: z.int(),
  generated: z.enum(['lock', 'generated']).nullable().describe("By its name, or by the base's .gitattributes"),
  digest: z.string().describe('The same in any round that changes this file in the same way'),
  note,
});

export type FileKind = z.output<typeof kind>;
export type ChangedFile = z.output<typeof changedFile>;

export const readingOperations = {
  read_diff: {
    description:
      "The candidate's change, from its base to its commit: exactly what would land. Read every page, and each file's note.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      ...paged,
      paths,
      since: candidateId.optional().describe('An earlier round: show only what the author changed after it'),
      filesOnly: z.boolean().default(false).describe('List the changed files, with no patch'),
      asText,
    }),
    output: z.object({
      candidate: candidateId,
      base: commitId,
      commit: commitId,
      totalFiles: z.int().describe('On all pages together'),
      files: z.array(changedFile).describe('Those whose patch starts on this page'),
      patch: z.string(),
      cursor: nextCursor,
    }),
  },
  read_file: {
    description: 'One file as it is in the candidate, or in its base. The text of a symlink is its target.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      ...paged,
      path,
      side,
      fromLine: z.int().min(1).default(1).describe('The line at which the first page starts'),
      asText,
      base64: z.boolean().default(false).describe('Give the exact bytes of any file, such as an image, in Base64'),
    }),
    output: z.object({
      path: z.string(),
      kind,
      bytes: z.int().describe('The size of the whole file'),
      binary: z.boolean(),
      note,
      line: z.int().describe('The number of the line in which this page starts'),
      text: z.string(),
      cursor: nextCursor,
    }),
  },
  list_files: {
    description: 'The files in the candidate, or in its base, changed or not. For the changed ones, use read_diff.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      ...paged,
      path: path.optional().describe('Only this folder'),
      side,
      recursive: z.boolean().default(true).describe('false: name the folders, and leave out what they hold'),
    }),
    output: z.object({
      files: z.array(
        z.object({ path: z.string(), kind: z.enum([...kind.options, 'folder']), bytes: z.int().nullable() }),
      ),
      cursor: nextCursor,
    }),
  },
  search_files: {
    description: 'The lines that hold a pattern, in any file of the candidate or of its base.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      ...paged,
      pattern: z
        .string()
        .min(1)
        .max(1000)
        .refine((pattern) => !pattern.includes('\n') && !pattern.includes('\0'), 'expected one line of text')
        .describe('Plain text, unless regex is set'),
      regex: z.boolean().default(false).describe('The pattern is a POSIX extended expression, as for grep -E'),
      ignoreCase: z.boolean().default(false).describe('For ASCII letters'),
      paths,
      side,
    }),
    output: z.object({
      matches: z.array(
        z.object({
          path: z.string(),
          line: z.int(),
          text: z.string(),
          clipped: z.boolean().describe('The text is only the part of a long line around the match'),
        }),
      ),
      cursor: nextCursor,
    }),
  },
  list_commits: {
    description:
      "The commits that the candidate adds to its base, oldest first. Git's author field is whatever the committer typed; show_task names the real authors.",
    access: 'read',
    projects: 'named',
    input: z.strictObject(paged),
    output: z.object({
      commits: z.array(
        z.object({
          commit: commitId,
          parents: z.array(commitId),
          author: z.string(),
          at: time,
          subject: z.string(),
          body: z.string(),
          clipped: z.boolean().describe('The message is longer than a page, and its end is left out'),
        }),
      ),
      cursor: nextCursor,
    }),
  },
} satisfies OperationGroup;
