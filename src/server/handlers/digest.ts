import { showDigest } from '../../broker/digest/digest.js';
import { markDigestRead } from '../../broker/digest/digest-marks.js';
import type { digestOperations } from '../../protocol/operations/digest.js';
import type { Handlers } from '../context.js';

export const digestHandlers: Handlers<keyof typeof digestOperations> = {
  show_digest: async ({ socket, broker, caller }, input) => {
    await socket.patrol();
    return showDigest(broker, caller(), input);
  },
  mark_digest_read: ({ broker, caller }, { upTo }) => ({ since: markDigestRead(broker, caller().name, upTo).at }),
};
