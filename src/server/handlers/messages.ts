import { acknowledge, waitingMessages } from '../../broker/messages/messages.js';
import { sendMessage } from '../../broker/messages/send-message.js';
import { mailboxOf } from '../../broker/store/changes.js';
import { inboxOf } from '../../broker/views/inbox.js';
import type { messageOperations } from '../../protocol/operations/messages.js';
import type { Handlers } from '../context.js';
import { NEWS_SECONDS, waitUntil } from '../waiting.js';

export const messageHandlers: Handlers<keyof typeof messageOperations> = {
  send_message: ({ broker, caller }, input) => ({ id: sendMessage(broker, caller(), input) }),
  receive_messages: async (context, input) => {
    const { broker, caller } = context;
    const { name } = caller();
    acknowledge(broker, name, input.ack);
    await waitUntil(
      context,
      input,
      mailboxOf(name),
      () => waitingMessages(broker, caller().name, 1).length > 0,
      NEWS_SECONDS,
    );
    return { messages: waitingMessages(broker, name, input.limit) };
  },
  show_inbox: async ({ socket, broker, caller }) => {
    if (caller().person) await socket.patrol();
    return { items: inboxOf(broker, caller()) };
  },
};
