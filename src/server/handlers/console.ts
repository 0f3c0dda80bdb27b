import { createLink } from '../../broker/authority/console-sessions.js';
import { tokenIdOf } from '../../broker/authority/tokens.js';
import { listMessages } from '../../broker/messages/list-messages.js';
import { showActivity } from '../../broker/views/activity.js';
import type { consoleOperations } from '../../protocol/operations/console.js';
import type { Handlers } from '../context.js';

export const consoleHandlers: Handlers<keyof typeof consoleOperations> = {
  // It takes a token, so a session cannot renew itself. The code is in the fragment, which no proxy or log sees.
  create_console_link: ({ broker, token, url }) => {
    const { code, expiresAt } = createLink(broker, tokenIdOf(broker, token));
    return { url: `${url}/#/sign-in/${code}`, expiresAt };
  },
  list_messages: ({ broker, caller }, input) => listMessages(broker, caller(), input),
  show_activity: ({ broker, caller }, input) => showActivity(broker, caller(), input),
};
