import type { FollowedThread } from '../../protocol/operations/threads.js';
import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { ThreadView } from '../../protocol/views.js';
import { indent, type Lines, quoted } from '../output.js';

export function threadLines(thread: ThreadView, whereabouts?: Lines): Lines {
  const state = thread.resolvedBy ? `resolved by ${thread.resolvedBy}` : 'open';
  return [
    `${thread.thread} on ${thread.candidate}, ${state}: ${oneLine(placeName(thread))}`,
    indent([whereabouts, thread.comments.map(({ author, body }) => [author, quoted(body)])]),
  ];
}

/** With what has become of its line by a later round. */
export function followedLines(thread: FollowedThread, round: string): Lines {
  const { now, side } = thread;
  if (thread.candidate === round) return threadLines(thread);
  const fate = now.state === 'gone' ? 'the file is gone' : `${now.state}, at ${oneLine(placeName({ ...now, side }))}`;
  return threadLines(thread, [`In ${round}: ${fate}${now.was ? '. It was:' : ''}`, quoted(now.was)]);
}
