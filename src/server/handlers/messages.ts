import { acknowledge, waitingMessages } from '../../broker/messages/messages.js';
import { sendMessage } from '../../broker/messages/send-message.js';
import { mailboxOf } from '../../broker/store/topics.js';
import { inFlightOf } from '../../broker/views/in-flight.js';
import { inboxOf } from '../../broker/views/inbox.js';
import type { messageOperations } from '../../protocol/operations/messages.js';
import type { Handlers } from '../context.js';
import { withCandidateFacts } from '../inbox-facts.js';
import { NEWS_SECONDS, waitUntil, waitWith } from '../waiting.js';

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
  show_inbox: async (context, input) => {
    const { socket, broker, caller } = context;
    if (caller().person) await socket.patrol();
    const { name } = caller();
    const isReady = (): boolean => inFlightOf(broker, name).length === 0 || inboxOf(broker, caller()).length > 0;
    // With every event as its topic, each waiting agent would have the whole inbox worked out again at each event.
    const sleep = (signal: AbortSignal): Promise<void> =>
      Promise.race(
        [mailboxOf(name), ...inFlightOf(broker, name)].map((topic) => broker.changes.until(topic, isReady, signal)),
      );
    await waitWith(context, input, sleep, NEWS_SECONDS);
    const [items, inFlight] = [inboxOf(broker, caller()), inFlightOf(broker, name)];
    return { items: await withCandidateFacts(socket, name, items), inFlight };
  },
};
