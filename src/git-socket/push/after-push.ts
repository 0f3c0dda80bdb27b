import type { Instance } from '../../broker/business.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository.js';
import { requestReview } from '../request-review.js';
import type { HookCall } from './hook-channel.js';
import { parsePushOptions } from './push-options.js';
import { nameOf } from './push-rules.js';

/** The answer to post-receive: submits the branch if the pusher asked for that, and else says how to. */
export async function afterPush(
  repository: Repository,
  caller: () => Instance,
  call: HookCall,
): Promise<string | undefined> {
  const { submit, task, title, into } = parsePushOptions(call.options);
  const branches = call.updates.flatMap(({ ref, to }) => {
    const named = nameOf(ref);
    return to && named?.kind === 'branch' ? named.name : [];
  });
  const [branch] = branches;
  if (submit === undefined)
    return branch && 'landgate: To ask for a review, run: landgate submit (or push with -o submit)';
  if (!branch || branches.length > 1)
    throw new Refusal('invalid-request', 'The push was taken, but -o submit needs exactly one branch.');
  const { candidate, warnings } = await requestReview(repository, caller, {
    project: repository.project,
    branch,
    task,
    title,
    into,
  });
  return [
    `landgate: submitted ${candidate}`,
    ...warnings.map(({ code, message }) => `landgate: warning: ${code}: ${message}`),
  ].join('\n');
}
