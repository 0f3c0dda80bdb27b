import { SERVICE } from './ids.js';
import type { MessageView } from './operations/messages.js';

/**
 * Parts a message's body into its news and the step that it ends with. Only the service's reports of a refusal or of a
 * failed agent run end with one. Any other body may end in a user's words, so its step is empty.
 */
export function partNotice(
  message: Pick<MessageView, 'from' | 'class' | 'body' | 'code'>,
): [news: string, step: string] {
  const { from, body, code } = message;
  if (from !== SERVICE || (!code && message.class !== 'BLOCK')) return [body, ''];
  const before = code && body.includes('\n') ? '\n' : '. ';
  const start = body.includes(before) ? body.lastIndexOf(before) + before.length : body.length;
  return [body.slice(0, start), body.slice(start)];
}
