import { statusOf } from '../../broker/views/status.js';
import type { statusOperations } from '../../protocol/operations/status.js';
import type { Handlers } from '../context.js';

export const statusHandlers: Handlers<keyof typeof statusOperations> = {
  show_status: async ({ socket, broker, caller }) => {
    await socket.patrol();
    return statusOf(broker, caller());
  },
};
