// Writes the generated files under the current folder. With --check it writes nothing, and fails if one is stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { businessFile } from '../../src/broker/settings/business.js';
import { roleFile } from '../../src/broker/settings/roles.js';
import { actionsPage } from './actions-page.js';
import { eventsPage } from './events-page.js';
import { jsonSchemaFile } from './json-schema.js';
import { limitsPage } from './limits-page.js';
import { operationsPage } from './operations-page.js';
import { refusalCodesPage } from './refusal-codes-page.js';
import { rolesPage } from './roles-page.js';
import { settingsPage } from './settings-page.js';

const { values } = parseArgs({ options: { check: { type: 'boolean' } } });

const files = {
  'docs/reference/actions.md': actionsPage(),
  'docs/reference/events.md': eventsPage(),
  'docs/reference/limits.md': limitsPage(),
  'docs/reference/operations.md': operationsPage(),
  'docs/reference/refusal-codes.md': refusalCodesPage(),
  'docs/reference/roles.md': rolesPage(),
  'docs/reference/settings.md': settingsPage(),
  'schema/business.schema.json': jsonSchemaFile('Landgate business file', businessFile),
  'schema/role.schema.json': jsonSchemaFile('Landgate role file', roleFile),
};

const stale = Object.entries(files).filter(([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text);

for (const [path, text] of stale) {
  if (values.check) {
    console.error(`${path} is stale. Run: npm run docs`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    console.log(`Wrote ${path}`);
  }
}
if (stale.length === 0) console.log(`All ${Object.keys(files).length} generated files are current.`);
