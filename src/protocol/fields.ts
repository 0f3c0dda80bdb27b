import { z } from 'zod';
import { ACTION_NAMES } from './actions.js';
import type {
  CandidateId,
  CommitId,
  DecisionId,
  GateRunId,
  LandingId,
  MessageId,
  TaskId,
  ThreadId,
  TokenId,
} from './ids.js';
import { LIMITS } from './limits.js';

export function idField<Id extends string>(pattern: RegExp, example: string): z.ZodType<Id, string> {
  const id: z.ZodType<string, string> = z.string().toUpperCase().regex(pattern, `expected an id such as ${example}`);
  return id as z.ZodType<Id, string>;
}

export const taskId = idField<TaskId>(/^[Tt]-\d+$/, 'T-1');
export const candidateId = idField<CandidateId>(/^[Tt]-\d+\/\d+$/, 'T-1/2');
export const decisionId = idField<DecisionId>(/^[Dd]-\d+$/, 'D-1');
export const landingId = idField<LandingId>(/^[Ll]-\d+$/, 'L-1');
export const gateRunId = idField<GateRunId>(/^[Gg]-\d+$/, 'G-1');
export const messageId = idField<MessageId>(/^[Mm]-\d+$/, 'M-1');
export const threadId = idField<ThreadId>(/^[Cc]-\d+$/, 'C-1');
export const tokenId = idField<TokenId>(/^[Kk]-\d+$/, 'K-1');

/** For reading: a task stands for its latest round. */
export const taskOrCandidate = idField<TaskId | CandidateId>(/^[Tt]-\d+(\/\d+)?$/, 'T-1 or T-1/2');

const fullHash: z.ZodType<string, string> = z
  .string()
  .toLowerCase()
  .regex(/^[0-9a-fA-F]{40}$/, 'expected a full commit id');
export const commitId = fullHash as z.ZodType<CommitId, string>;

/** Of a project, instance or role. It becomes a folder name and part of a URL. */
export const name = z
  .string()
  .regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/, 'expected up to 64 letters, digits, dots, dashes and underscores');

const LOGIN = String.raw`[\w.-]{1,100}(\[bot\])?`;

/** At a forge, where letter case does not count. */
export const login = z
  .string()
  .toLowerCase()
  .regex(new RegExp(`^${LOGIN}$`), 'expected a login, such as renovate or dependabot[bot]');

export const account = z
  .string()
  .toLowerCase()
  .regex(new RegExp(`^${LOGIN}@[\\w.:\\[\\]-]{1,260}$`), 'expected LOGIN@HOST, such as lead@github.com');

/** What `git check-ref-format --branch` refuses. */
const BAD_BRANCH = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|^[-./]|\/\.|[./]$|\.lock(\/|$)|^@$/u;

export const branchName = z
  .string()
  .min(1)
  .max(LIMITS.branchNameLength)
  .refine((branch) => !BAD_BRANCH.test(branch), 'expected a valid git branch name');

export const action = z.enum(ACTION_NAMES);
export const title = z.string().trim().min(1).max(LIMITS.titleLength);
export const text = z.string().max(LIMITS.textLength).regex(/\S/, 'expected some text');
export const path = z
  .string()
  .min(1)
  .max(LIMITS.pathLength)
  .refine((value) => !value.includes('\0'), 'expected a path with no NUL character');
export const time = z.string().describe('ISO 8601, in UTC');
export const cursor = z.string().max(200).nullish().describe('The cursor of the previous page');
export const nextCursor = z.string().nullable().describe('Pass it back for the next page; null on the last');

export const usingDecision = {
  decision: decisionId.optional().describe('An approved decision of yours, when the action is outside your grants'),
};

export const waiting = {
  wait: z.boolean().default(false).describe('Answer only when there is news'),
  waitSeconds: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe('Give up waiting after this long, and answer normally'),
};
