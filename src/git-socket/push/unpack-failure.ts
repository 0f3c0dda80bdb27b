import { LIMITS } from '../../protocol/limits.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { diskFull } from '../repository/disk-full.js';

/** The line of receive-pack's report that says a pack was not taken. */
export const UNPACK_FAILED = /unpack (?!ok\n)[^\n]*\n/;

/** When git cannot unpack a push it calls no hook. This finds the refusal in what receive-pack printed. */
export function unpackFailure(said: string): Refusal {
  if (said.includes('exceeds maximum allowed size')) {
    return new Refusal('limit-exceeded', `The push is larger than ${LIMITS.pushBytes / 2 ** 20} MiB.`, {
      next: 'Push the history in parts.',
    });
  }
  const cause = /(?:error|fatal): ([^\n]*)/.exec(said)?.[1] ?? 'the pack is malformed';
  return (
    diskFull({ message: said }) ?? new Refusal('invalid-object', `Git refused what was pushed: ${oneLine(cause)}.`)
  );
}
