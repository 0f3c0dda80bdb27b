import { listWebhooks, setWebhook } from '../../broker/messages/webhooks.js';
import type { webhookOperations } from '../../protocol/operations/webhooks.js';
import type { Handlers } from '../context.js';

export const webhookHandlers: Handlers<keyof typeof webhookOperations> = {
  set_webhook: async ({ socket, broker, caller }, input) => {
    const { name } = caller();
    setWebhook(broker, input);
    await socket.refresh(name);
    return listWebhooks(broker);
  },
  list_webhooks: ({ broker }) => listWebhooks(broker),
};
