import { foldName } from '../../protocol/fold-name.js';
import type { Home } from '../../protocol/home.js';
import { maySeeStored } from '../authority/belongings.js';
import type { Business } from '../settings/business.js';
import { Broker } from './broker.js';
import { openDatabase } from './database.js';

/** Opens the home's record, with the functions that its queries call. */
export function openBroker(home: Home, business: Business): Broker {
  const broker = new Broker(home, business, openDatabase(home.database));
  const sees = (name: string, project: string | null, author: string | null, at: string | null = null): number => {
    const viewer = broker.business.instances.get(name);
    return Number(!!viewer && maySeeStored(broker, viewer, { project, author, at }));
  };
  broker.database.function('sees', { varargs: true }, sees);
  broker.database.function('folded', foldName);
  return broker;
}
