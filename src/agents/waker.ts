import { latestAgentRunOf } from '../broker/agents/agent-runs.js';
import { startAgentRun } from '../broker/agents/launch.js';
import { canLaunch } from '../broker/agents/launch-switches.js';
import { remindOfWork } from '../broker/agents/remind.js';
import { peopleBehind } from '../broker/authority/audience.js';
import { notify, WAITING } from '../broker/messages/messages.js';
import type { Instance } from '../broker/settings/business.js';
import type { Broker } from '../broker/store/broker.js';
import { SERVICE } from '../protocol/ids.js';
import { HOUR_MS, wakeTime } from './wake-rules.js';

/** Launches the instances that have `wake` and a waiting message, and reminds those that left work undone. */
export class Waker {
  readonly #broker: Broker;
  /** When people were last told that an instance is at its limit. */
  readonly #told = new Map<string, number>();
  /** The run of each instance after which its inbox was last looked at. */
  readonly #lookedAfter = new Map<string, string | undefined>();

  constructor(broker: Broker) {
    this.#broker = broker;
  }

  /** Returns the time at which a wake that is held back falls due, or Infinity. */
  wakeDue(): number {
    const { instances, file } = this.#broker.business;
    const sleepers = [...instances.values()].filter(
      ({ name, settings }) => settings.wake && canLaunch(this.#broker, name),
    );
    return Math.min(...sleepers.map((instance) => this.#wake(instance, file.launch?.wakesPerHour ?? 0)));
  }

  #wake(instance: Instance, wakesPerHour: number): number {
    const broker = this.#broker;
    const { name } = instance;
    const waiting = `SELECT max(seq) FROM messages WHERE recipient = ? AND ${WAITING}`;
    const [newestWaitingMessage] = broker.column<number | null>(waiting, name);
    const lastRun = latestAgentRunOf(broker, name);
    if (lastRun && !lastRun.endedAt) return Number.POSITIVE_INFINITY;
    if (!newestWaitingMessage) {
      // A reminder is a message, so it brings the next pass.
      if (lastRun && this.#lookedAfter.get(name) !== lastRun.id) remindOfWork(broker, instance, lastRun);
      this.#lookedAfter.set(name, lastRun?.id);
      return Number.POSITIVE_INFINITY;
    }

    const recent =
      'SELECT startedAt FROM runs WHERE instance = ? AND launchedBy = ? AND startedAt > ? ORDER BY seq DESC';
    const hourAgo = new Date(Date.now() - HOUR_MS).toISOString();
    const wakes = broker.column<string>(recent, name, SERVICE, hourAgo).map(Date.parse);
    const { at, rule } = wakeTime({ newestWaitingMessage, lastRun, wakes, wakesPerHour });
    if (at <= Date.now()) {
      startAgentRun(broker, SERVICE, instance);
      return Number.POSITIVE_INFINITY;
    }
    if (rule === 'limit' && Date.now() - (this.#told.get(name) ?? 0) >= HOUR_MS) {
      this.#told.set(name, Date.now());
      const body = `${name} has reached launch.wakesPerHour (${wakesPerHour}), so its messages wait until ${new Date(at).toISOString()}. To start it now: landgate launch ${name}`;
      notify(broker, peopleBehind(broker.business, name), 'BLOCK', body, { code: 'limit-exceeded' });
    }
    return at;
  }
}
