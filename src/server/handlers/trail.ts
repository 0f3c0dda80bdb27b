import { ANY_EVENT } from '../../broker/store/changes.js';
import { readTrail } from '../../broker/store/read-trail.js';
import { recordDirectPushes } from '../../git-socket/repository/hooks.js';
import type { trailOperations } from '../../protocol/operations/trail.js';
import type { Handlers } from '../context.js';
import { NEWS_SECONDS, waitUntil } from '../waiting.js';

export const trailHandlers: Handlers<keyof typeof trailOperations> = {
  read_trail: async (context, input) => {
    const { socket, broker, caller } = context;
    for (const repository of socket.repositories()) recordDirectPushes(repository);
    await waitUntil(
      context,
      input,
      ANY_EVENT,
      () => readTrail(broker, caller(), { ...input, limit: 1 }).events.length > 0,
      NEWS_SECONDS,
    );
    return readTrail(broker, caller(), input);
  },
};
