import type { Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { presentInstance } from '../authority/audience.js';
import { seesAllOf, type Viewer } from '../authority/sight.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

/** The switch for all instances. None can have this name. */
const ALL = '*';

function isOn(broker: Broker, scope: string): boolean {
  return broker.one('SELECT 1 FROM launching_off WHERE scope = ?', scope) === undefined;
}

export function isListed({ business }: Broker, instance: string): boolean {
  return !!business.file.launch?.instances.includes(instance) && !business.instances.get(instance)?.left;
}

export function canLaunch(broker: Broker, instance: string): boolean {
  return isListed(broker, instance) && isOn(broker, ALL) && isOn(broker, instance);
}

export function requireLaunchable(broker: Broker, instance: string): void {
  presentInstance(broker.business, instance);
  if (!isListed(broker, instance)) {
    throw new Refusal('invalid-request', `${instance} is not in launch.instances.`, {
      next: 'A person gives it a command in business.json, and lists it there.',
    });
  }
  if (!isOn(broker, ALL))
    throw new Refusal('launch-revoked', 'Launching is switched off.', { next: 'A person runs: landgate runs on' });
  if (!isOn(broker, instance)) {
    throw new Refusal('launch-revoked', `Launching ${instance} is switched off.`, {
      next: `A person runs: landgate runs on ${instance}`,
    });
  }
}

export function switchLaunching(broker: Broker, actor: string, on: boolean, instance?: string): void {
  const sql = on ? 'DELETE FROM launching_off WHERE scope = ?' : 'INSERT OR IGNORE INTO launching_off VALUES (?)';
  if (broker.run(sql, instance ?? ALL) > 0)
    appendEvent(broker, `launching.${on ? 'on' : 'off'}`, actor, instance ?? null, {});
}

export function switchesView(broker: Broker, viewer: Viewer): Output<'set_launching'> {
  const launchable = [...broker.business.instances.values()]
    .filter((instance) => isListed(broker, instance.name) && seesAllOf(viewer, instance))
    .map(({ name, settings }) => ({ instance: name, wake: settings.wake ?? false, on: isOn(broker, name) }));
  return { launching: isOn(broker, ALL), launchable };
}
