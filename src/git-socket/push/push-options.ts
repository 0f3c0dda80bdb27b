import { z } from 'zod';
import { branchName, decisionId, taskId, title } from '../../protocol/fields.js';
import type { CommitId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { parseInput } from '../../protocol/parse-input.js';
import { Refusal } from '../../protocol/refusal.js';
import type { HookCall } from './hook-channel.js';
import { nameOf } from './push-rules.js';

const pushOptions = z.strictObject({
  decision: decisionId.optional(),
  submit: z.literal('').optional(),
  stack: z
    .literal('')
    .transform(() => true)
    .optional(),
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
  return parseInput(
    pushOptions,
    Object.fromEntries(pairs),
    'Push options (decision=, submit, stack, task=, title=, into=)',
  );
}

/** The branches that a push makes or moves, each with its new commit. */
export function pushedBranches({ updates }: HookCall): Pick<Input<'request_review'>, 'branch' | 'commit'>[] {
  return updates.flatMap(({ ref, to }) => {
    const named = nameOf(ref);
    return to && named?.kind === 'branch' ? { branch: named.name, commit: to as CommitId } : [];
  });
}

/** The review that `-o submit` asks for. */
export function submissionOf(project: string, call: HookCall): Input<'request_review'> | undefined {
  const { submit, decision, ...details } = parsePushOptions(call.options);
  if (submit === undefined) {
    const [stray] = Object.keys(details);
    if (!stray) return undefined;
    throw new Refusal('invalid-request', `-o ${stray}= describes a submit.`, { next: 'Add -o submit.' });
  }
  const branches = pushedBranches(call);
  const [pushed] = branches;
  if (pushed && branches.length === 1) return { project, ...pushed, ...details, decision };
  throw new Refusal('invalid-request', `-o submit needs exactly one branch, and the push has ${branches.length}.`, {
    next: 'Push and submit one branch at a time.',
  });
}
