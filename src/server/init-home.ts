import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createToken } from '../broker/authority/tokens.js';
import { instanceNamed } from '../broker/settings/business.js';
import { businessFrom, businessText, type WrittenBusiness } from '../broker/settings/business-file.js';
import { recordBusiness } from '../broker/settings/business-record.js';
import { parseRoles, readRoleTexts } from '../broker/settings/roles.js';
import { openBroker } from '../broker/store/open-broker.js';
import { type Home, homeAt, shipped } from '../protocol/home.js';
import { HUMAN } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';

function firstBusiness(solo: boolean): WrittenBusiness {
  const roles = [...parseRoles(readRoleTexts(shipped('roles'))).keys()];
  const instances = Object.fromEntries(roles.map((role) => [role, { role }]));
  if (!solo) return { version: 1, instances, arbiters: { technical: 'cto', delivery: 'pm' }, projects: {} };
  return {
    version: 1,
    instances: { ...instances, 'merge-gate': { role: 'merge-gate', builtin: true } },
    arbiters: { technical: HUMAN, delivery: HUMAN },
    newProjects: { reviews: [] },
    projects: {},
  };
}

/** Makes a home with one instance of each shipped role, and returns the token of its first person. */
export async function initHome(folder: string, { solo = false } = {}): Promise<{ token: string; home: Home }> {
  const home = homeAt(folder);
  if (existsSync(home.business) || existsSync(home.database)) {
    throw new Refusal('already-exists', `${home.root} is already a Landgate home.`, {
      next: 'Start it with: landgate serve',
    });
  }
  if (existsSync(home.scratch)) {
    throw new Refusal('home-invalid', `The service empties ${home.scratch} at each start, and that folder exists.`, {
      next: 'Name a new folder with --home.',
    });
  }
  mkdirSync(home.repos, { recursive: true });
  chmodSync(home.root, 0o700);
  const business = businessText(firstBusiness(solo));
  const broker = openBroker(home, businessFrom({ business, roles: {} }));
  try {
    recordBusiness(broker, broker.business, HUMAN);
    const { token } = createToken(broker, HUMAN, instanceNamed(broker.business, HUMAN), { label: 'init' });
    writeFileSync(home.business, business, { mode: 0o600, flag: 'wx', flush: true });
    return { token, home };
  } finally {
    broker.close();
  }
}
