import type { Lock } from '../../src/broker/landing/lock.js';
import { readBusiness } from '../../src/broker/settings/business-file.js';
import { openBroker } from '../../src/broker/store/open-broker.js';
import type { Home } from '../../src/protocol/home.js';

/** One transaction on the record of an idle service, for a past that would take too long to make by calls. */
export function writeRecord<Result>(home: Home, write: (lockOf: (project: string) => Lock) => Result): Result {
  const broker = openBroker(home, readBusiness(home));
  try {
    return broker.atomically(() => write((project) => ({ broker, project, settings: broker.business.file }) as Lock));
  } finally {
    broker.close();
  }
}
