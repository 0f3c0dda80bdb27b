import { Refusal } from '../../src/protocol/refusal.js';
import type { Member } from './team.js';

/** The code that the call is refused with, or 'done'. */
export function outcome(call: Promise<unknown>) {
  return call.then(
    () => 'done',
    (error: unknown) => (error instanceof Refusal ? error.code : Promise.reject(error)),
  );
}

/** The member's waiting messages, which it then acknowledges. */
export async function takeMail(member: Member) {
  const { messages } = await member.receive_messages();
  await member.receive_messages({ ack: messages.map(({ id }) => id) });
  return messages;
}

/** What waits on the member, as 'KIND SUBJECT'. */
export async function inbox(member: Member) {
  return (await member.show_inbox()).items.map(({ kind, subject }) => `${kind} ${subject}`);
}
