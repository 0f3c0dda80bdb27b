import { foldName } from '../../protocol/fold-name.js';
import type { Home } from '../../protocol/home.js';
import { maySeeMatter } from '../authority/sight.js';
import type { Business } from '../settings/business.js';
import { Broker } from './broker.js';
import { openDatabase } from './database.js';

/** Opens the home's record, with the functions that its queries call. */
export function openBroker(home: Home, business: Business): Broker {
  const broker = new Broker(home, business, openDatabase(home.database));
  broker.database.function('sees', (name: string, project: string | null, author: string | null) => {
    const viewer = broker.business.instances.get(name);
    return Number(!!viewer && maySeeMatter(broker.business, viewer, { project, author }));
  });
  broker.database.function('folded', foldName);
  return broker;
}
