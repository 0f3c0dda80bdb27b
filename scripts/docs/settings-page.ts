import { businessFile } from '../../src/broker/settings/business.js';
import { roleFile } from '../../src/broker/settings/roles.js';
import { action } from '../../src/protocol/fields.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { projectSettings } from '../../src/protocol/settings/project-settings.js';
import { fieldTable, type Headings } from './field-table.js';
import { page } from './markdown.js';

const headings: Headings = new Map<unknown, string>([
  [projectSettings, 'Project'],
  [gateSettings, 'Gate'],
  [action, 'Action'],
]);

export function settingsPage(): string {
  return page(
    'Settings',
    'Both kinds of file lie in the home folder. `landgate validate` checks them. For help in an editor, set `$schema` to\n[business.schema.json](../../schema/business.schema.json) or [role.schema.json](../../schema/role.schema.json).',
    '## business.json',
    fieldTable('Key', businessFile, 'input', headings),
    '### Project',
    fieldTable('Key', projectSettings, 'input', headings),
    '### Gate',
    fieldTable('Key', gateSettings, 'input', headings),
    '## roles/NAME.json',
    fieldTable('Key', roleFile, 'input', headings),
    '### Action',
    'The name of an [action](actions.md).',
  );
}
