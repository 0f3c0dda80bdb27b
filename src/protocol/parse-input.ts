import type { z } from 'zod';
import { Refusal } from './refusal.js';
import type { RefusalCode } from './refusal-codes.js';

const SHOWN_ISSUES = 5;

function describeIssue(issue: z.core.$ZodIssue): string {
  const message = issue.code === 'invalid_key' ? issue.issues.map((inner) => inner.message).join(', ') : issue.message;
  return issue.path.length > 0 ? `${issue.path.join('.')}: ${message}` : message;
}

/** Parses outside input, or refuses with the keys that are wrong. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  source: string,
  code: RefusalCode = 'invalid-request',
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.slice(0, SHOWN_ISSUES).map(describeIssue);
  throw new Refusal(code, `${source}: ${causes.join('; ').slice(0, 2000)}.`);
}
