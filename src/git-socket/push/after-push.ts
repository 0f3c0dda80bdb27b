import type { Instance } from '../../broker/settings/business.js';
import { tagsOf } from '../../broker/store/topics.js';
import type { Repository } from '../repository/repository.js';
import { requestReview } from '../submit/request-review.js';
import type { HookCall } from './hook-channel.js';
import { pushedBranches, submissionOf } from './push-options.js';
import { nameOf } from './push-rules.js';

/** The answer to post-receive: submits the branch if the pusher asked for that, and else says how to. */
export async function afterPush(
  repository: Repository,
  caller: () => Instance,
  call: HookCall,
): Promise<string | undefined> {
  if (call.updates.some(({ ref }) => nameOf(ref)?.kind === 'tag'))
    repository.broker.changes.announce([tagsOf(repository.project)]);
  const submission = submissionOf(repository.project, call);
  if (!submission) {
    return pushedBranches(call).length > 0 ? 'landgate: To ask for a review, run: landgate submit' : undefined;
  }
  const { candidate, warnings } = await requestReview(repository, caller, submission);
  return [
    `landgate: submitted ${candidate}`,
    ...warnings.flatMap(({ code, message, next }) => [`landgate: warning: ${code}: ${message}`, next ?? []].flat()),
  ].join('\n');
}
