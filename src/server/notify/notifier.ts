import { markNotified, unnotified } from '../../broker/messages/notified.js';
import { type Instance, isPresentPerson } from '../../broker/settings/business.js';
import type { Broker } from '../../broker/store/broker.js';
import { appendEvent } from '../../broker/store/trail.js';
import type { GitSocket } from '../../git-socket/git-socket.js';
import { SERVICE, taskOf, type TaskId } from '../../protocol/ids.js';
import type { InboxItem } from '../../protocol/operations/messages.js';
import { within } from '../../protocol/within.js';
import { type Channel, channelsOf, type Notice } from './channels.js';
import { DELIVERY_MS, keepDelivering } from './keep-delivering.js';

/** A burst of changes becomes one notice, and a built-in instance gets to act on what is its own. */
const GATHER_MS = 500;
const NAMED_IN_TEXT = 5;

function linkTo({ kind, subject }: InboxItem, serviceUrl: string): string {
  if (kind === 'decision') return `${serviceUrl}/#/decisions/${subject}`;
  return kind === 'review' || kind === 'task' ? `${serviceUrl}/#/tasks/${taskOf(subject as TaskId)}` : `${serviceUrl}/`;
}

function noticeOf(person: string, waiting: InboxItem[], serviceUrl: string): Notice {
  const items = waiting.map((item) => ({ ...item, url: linkTo(item, serviceUrl) }));
  const named = items.slice(0, NAMED_IN_TEXT).map(({ kind, subject }) => `${kind} ${subject}`);
  const more = items.length > NAMED_IN_TEXT ? ` and ${items.length - NAMED_IN_TEXT} more` : '';
  const link = items.length === 1 ? items[0]?.url : `${serviceUrl}/`;
  return { version: 1, text: `Waiting on ${person}: ${named.join(', ')}${more}. ${link}`, person, items };
}

/**
 * Tells each person what has newly come to wait on them, at least once. It compares the inbox with what was last
 * delivered, so a restart or an outage loses nothing, and what was dealt with meanwhile is not sent.
 */
class Courier {
  /** The people whose last notice was not taken. The trail gets one event for each such streak. */
  readonly #failing = new Set<string>();

  constructor(
    private readonly broker: Broker,
    private readonly channelName: string,
    private readonly serviceUrl: string,
    private readonly stopped: AbortSignal,
  ) {}

  async deliver(): Promise<boolean> {
    const { business, home } = this.broker;
    const channel = channelsOf(business.file.notify, home.root).get(this.channelName);
    const people = [...business.instances.values()].filter(isPresentPerson);
    let delivered = true;
    if (channel) for (const person of people) delivered = (await this.#tell(person, channel)) && delivered;
    return delivered;
  }

  async #tell(person: Instance, channel: Channel): Promise<boolean> {
    const { broker, channelName, stopped } = this;
    const items = stopped.aborted ? [] : unnotified(broker, channelName, person);
    if (items.length === 0) return true;
    try {
      await within(DELIVERY_MS, stopped, (signal) => channel(noticeOf(person.name, items, this.serviceUrl), signal));
    } catch (error) {
      if (!stopped.aborted && !this.#failing.has(person.name)) {
        appendEvent(broker, 'notify.failed', SERVICE, person.name, {
          channel: channelName,
          message: (error as Error).message,
        });
      }
      this.#failing.add(person.name);
      return false;
    }
    this.#failing.delete(person.name);
    markNotified(broker, channelName, person, items);
    return true;
  }
}

/** Returns the way to stop it. Each channel has its own courier, so that a dead one holds up no other. */
export function startNotifier(socket: GitSocket): () => Promise<void> {
  const onBug = (error: unknown): void => socket.log.error({ err: error }, 'the notifier failed');
  const stop = new AbortController();
  const couriers = ['command', 'webhook'].map((channelName) => {
    const courier = new Courier(socket.broker, channelName, socket.url, stop.signal);
    const delivery = { deliver: () => courier.deliver(), gatherMs: GATHER_MS, onBug };
    return keepDelivering(socket.broker, stop.signal, delivery).catch(onBug);
  });
  return async () => {
    stop.abort();
    await Promise.all(couriers);
  };
}
