import { type Command, InvalidArgumentError } from 'commander';
import type { Output, Request } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command, decisionOption, repeated, type UsingDecision, type Waiting, withWait } from '../command.js';
import { EXIT } from '../failure.js';
import { heldInbox } from '../hold.js';
import { type Lines, quoted, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { inboxLines } from '../views/inbox.js';
import { ago } from '../views/time.js';

type SentClass = Request<'send_message'>['class'];

const SENT_CLASSES: SentClass[] = ['REQUEST', 'RESULT', 'BLOCK'];
const MOST_MESSAGES = 1000;

function sentClass(value: string): SentClass {
  const known = SENT_CLASSES.find((name) => name === value.toUpperCase());
  if (!known) throw new InvalidArgumentError(`Expected one of ${SENT_CLASSES.join(', ')}.`);
  return known;
}

function messageLines({ messages }: Output<'receive_messages'>): Lines {
  if (messages.length === 0) return 'There is no message for you.';
  return [
    messages.map(({ id, from, replyTo, at, body, ...message }) => [
      `${id}  ${message.class} from ${from}${replyTo ? `, in answer to ${replyTo}` : ''}, ${ago(at)}`,
      quoted(body),
    ]),
    messages.length === MOST_MESSAGES && 'More may follow once these are acknowledged.',
    `Once you have acted on them: landgate message ack ${messages.map(({ id }) => id).join(' ')}`,
  ];
}

function pendingLine({ items: [first, ...others] }: Output<'show_inbox'>): Lines {
  const more = others.length > 0 ? ` (${others.length} more in: landgate inbox)` : '';
  return first && oneLine(`${first.subject} waits on you: ${first.summary} Next: ${first.next}${more}`);
}

export function register(program: Command): void {
  command(program, 'inbox', 'Show everything that waits on you', 'inbox').action(() =>
    perform('show_inbox', {}, inboxLines),
  );

  withWait(
    command(
      program,
      'pending',
      'Exit 1, with a line of text, while something waits on you',
      'pending >&2 || exit 2',
      'pending --wait',
    ),
    "once something waits on you, or none of your work is in others' hands",
  ).action(async ({ wait, waitSeconds }: Waiting) => {
    const inbox = await (wait
      ? withProgress(heldInbox(waitSeconds), () => "Your work is in others' hands")
      : call('show_inbox', {}));
    show(inbox, pendingLine);
    if (inbox.items.length > 0) process.exitCode = EXIT.refused;
  });

  const message = command(program, 'message', 'Send, receive and acknowledge messages', 'message receive --wait');

  command(message, 'send <instance> <body>', 'Send a message', "message send pm 'T-1 needs a schema' --class BLOCK")
    .option('--class <class>', 'REQUEST, RESULT or BLOCK (default: REQUEST, or RESULT for a reply)', sentClass)
    .option('--reply-to <id>', 'the message that it answers')
    .addOption(decisionOption())
    .action((to: string, body: string, options: UsingDecision & { class?: SentClass; replyTo?: string }) => {
      const request = { ...options, to, body, class: options.class ?? (options.replyTo ? 'RESULT' : 'REQUEST') };
      return perform('send_message', request, ({ id }) => id);
    });

  withWait(
    command(message, 'receive', 'Show your unacknowledged messages', 'message receive --ack M-1 --wait'),
    'once there is a message',
  )
    .option('--ack <id>', 'acknowledge this message first; may be repeated', repeated)
    .action(async (options: Waiting & { ack?: string[] }) => {
      const answer = call('receive_messages', { ...options, limit: MOST_MESSAGES });
      show(await (options.wait ? withProgress(answer, () => 'Waiting for a message') : answer), messageLines);
    });

  command(message, 'ack <ids...>', 'Acknowledge messages, so that they stop coming', 'message ack M-1 M-2').action(
    (ack: string[]) =>
      perform(
        'receive_messages',
        { ack, limit: MOST_MESSAGES },
        ({ messages }) => `Acknowledged. Messages left: ${messages.length}.`,
      ),
  );
}
