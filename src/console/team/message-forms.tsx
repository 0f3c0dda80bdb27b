import type { MessageView } from '../../protocol/operations/messages.js';
import { ChoiceField, type Form, TextField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { call } from '../service/call.js';
import { InstanceField } from '../task/task-controls.js';

const CLASSES: [string, string][] = [
  ['REQUEST', 'REQUEST: ask for something'],
  ['RESULT', 'RESULT: report an outcome'],
  ['BLOCK', 'BLOCK: say what stops you'],
];

export function messageForm(): Form {
  return {
    title: 'New message',
    verb: 'Send',
    fields: (
      <>
        <InstanceField name="to" label="To" />
        <ChoiceField name="kind" label="Class" options={CLASSES} />
        <TextField name="body" label="Message" />
      </>
    ),
    send: ({ to = '', kind, body = '' }) => call('send_message', { to, class: kind as 'REQUEST', body }),
  };
}

/** An answered message leaves the inbox. News of a thread is answered in that thread. */
export function replyForm(message: MessageView): Form {
  const { thread } = message;
  return {
    title: thread ? `Reply in ${thread}` : `Reply to ${message.from}`,
    verb: 'Send',
    fields: (
      <>
        <div class="quoted">
          <Prose text={message.body} />
        </div>
        <TextField name="body" label="Reply" />
      </>
    ),
    send: async ({ body = '' }) => {
      if (thread) await call('answer_thread', { thread, body });
      else await call('send_message', { to: message.from, class: 'RESULT', body, replyTo: message.id });
      await call('receive_messages', { ack: [message.id] });
    },
  };
}
