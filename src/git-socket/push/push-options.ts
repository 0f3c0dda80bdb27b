import { z } from 'zod';
import { branchName, decisionId, taskId, title } from '../../protocol/fields.js';
import { parseInput } from '../../protocol/parse-input.js';

const pushOptions = z.strictObject({
  decision: decisionId.optional(),
  submit: z.literal('').optional(),
  task: taskId.optional(),
  title: title.optional(),
  into: branchName.optional(),
});

export type PushOptions = z.output<typeof pushOptions>;

/** Parses what `git push -o KEY=VALUE` gives. */
export function parsePushOptions(options: string[]): PushOptions {
  const pairs = options.map((option) => {
    const [key, ...value] = option.split('=');
    return [key, value.join('=')];
  });
  return parseInput(pushOptions, Object.fromEntries(pairs), 'Push options (decision=, submit, task=, title=, into=)');
}
