import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { maySee, seesAllOf, type Viewer } from './sight.js';

/** What an instance saw up to a time at which it lost some of that, or was removed. */
interface FormerSight extends Viewer {
  until: string;
}

type Recorded = Map<string, Pick<Instance['settings'], 'owner' | 'limits'>>;

const PREFIX = 'instances.';
const CHANGES = "SELECT at, body FROM events WHERE kind = 'business.changed' ORDER BY seq";

/** Kept in memory, since a function that SQLite calls cannot query it. */
const histories = new WeakMap<Broker, Map<string, FormerSight[]>>();

function sightIn(recorded: Recorded, name: string): Viewer {
  const settings = recorded.get(name);
  if (!settings) return { projects: [] };
  const owner = { projects: recorded.get(settings.owner ?? '')?.limits?.projects };
  return { projects: settings.limits?.projects?.filter((project) => maySee(owner, project)) ?? owner.projects };
}

/** Call it whenever a business file comes into force, once the trail has it. */
export function recallFormerSight(broker: Broker): void {
  const history = new Map<string, FormerSight[]>();
  const recorded: Recorded = new Map();
  for (const { at, body } of broker.all<{ at: string; body: string }>(CHANGES)) {
    // Format 1 recorded no values, and had no limits on projects.
    const { changed, values = {} } = JSON.parse(body);
    const names = Object.keys(changed).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
    const mayLose = names.some((name) => recorded.has(name)) ? [...recorded.keys()] : [];
    const before = mayLose.map((name) => [name, sightIn(recorded, name)] as const);
    for (const name of names) {
      if (changed[PREFIX + name] === null) recorded.delete(name);
      else recorded.set(name, values[PREFIX + name] ?? {});
    }
    for (const [name, sight] of before)
      if (!seesAllOf(sightIn(recorded, name), sight))
        history.set(name, [...(history.get(name) ?? []), { ...sight, until: at }]);
  }
  histories.set(broker, history);
}

/** Words could be about any project that their writer saw when it wrote them, and narrower limits do not unsay them. */
export function seesWhatWasSeen(broker: Broker, viewer: Instance, author: string | null, at: string | null): boolean {
  if (author === null || author === viewer.name) return true;
  const former = histories.get(broker)?.get(author) ?? [];
  return former.every((sight) => (at !== null && sight.until < at) || seesAllOf(viewer, sight));
}
