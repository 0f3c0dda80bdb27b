/** Hears every message that is delivered. */
export const ANY_MESSAGE = 'mailbox *';

/** Hears when projects have come into service, or their settings into force. */
export const IN_SERVICE = 'projects in service';

export function mailboxOf(instance: string): string {
  return `mailbox ${instance}`;
}

/** Hears when the project's forge has said that something happened. */
export function forgeNewsOf(project: string): string {
  return `forge ${project}`;
}

/** Hears of a pushed tag once git has written it, which is later than its event in the trail. */
export function tagsOf(project: string): string {
  return `tags ${project}`;
}
