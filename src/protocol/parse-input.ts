import type { z } from 'zod';
import { Refusal } from './refusal.js';
import type { RefusalCode } from './refusal-codes.js';

const SHOWN_ISSUES = 5;

const UNITS: Record<string, string> = { string: 'character', array: 'item' };
const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function amount(limit: number | bigint, origin: string): string {
  const unit = UNITS[origin];
  return `${limit.toLocaleString('en')}${unit ? ` ${unit}${limit === 1 ? '' : 's'}` : ''}`;
}

/** The commonest complaints, in a person's words. zod words the others. */
function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'too_big':
      return `expected ${issue.inclusive ? 'at most' : 'less than'} ${amount(issue.maximum, issue.origin)}`;
    case 'too_small':
      return `expected ${issue.inclusive ? 'at least' : 'more than'} ${amount(issue.minimum, issue.origin)}`;
    case 'invalid_type':
      return `${issue.input === undefined ? 'missing, ' : ''}expected ${TYPES[issue.expected] ?? issue.expected}`;
    default:
      return undefined;
  }
}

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
  const parsed = schema.safeParse(input, { error: plainWords });
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.slice(0, SHOWN_ISSUES).map(describeIssue);
  throw new Refusal(code, `${source}: ${causes.join('; ').slice(0, 2000)}.`);
}
