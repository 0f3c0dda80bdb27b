import { action } from '../../src/protocol/fields.js';
import type { Operation } from '../../src/protocol/operations/operation.js';
import { operations } from '../../src/protocol/operations/operations.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import * as views from '../../src/protocol/views.js';
import { fieldTable, type Headings, link } from './field-table.js';
import { code, page, table } from './markdown.js';

const SHAPES = [
  [views.taskView, 'Task'],
  [views.taskSummary, 'Task summary'],
  [views.candidateView, 'Candidate'],
  [views.verdictView, 'Verdict'],
  [views.decisionView, 'Decision'],
  [views.landingView, 'Landing'],
  [views.gateRunView, 'Gate run'],
  [views.branchView, 'Branch'],
  [views.refusalView, 'Refusal'],
] as const;

const headings: Headings = new Map<unknown, string>([...SHAPES, [action, 'Action'], [gateSettings, 'Gate settings']]);

const CALLERS: Record<string, string> = { read: 'any instance', people: 'people', party: 'a party to the matter' };

function callers({ access, adminOnly, projects }: Operation): string {
  if (adminOnly) return 'administrators';
  return (CALLERS[access] ?? `holders of ${code(access)}`) + (projects === 'all' ? ' who see every project' : '');
}

function section(name: string, operation: Operation): string[] {
  const shape = headings.get(operation.output);
  return [
    `### ${name}`,
    operation.description,
    fieldTable('Input', operation.input, 'input', headings),
    shape ? `Output: ${link(shape)}.` : fieldTable('Output', operation.output, 'output', headings),
  ];
}

export function operationsPage(): string {
  const all = Object.entries<Operation>(operations);
  return page(
    'Operations',
    'Call one with `POST /v1/<operation>`, a JSON body and `Authorization: Bearer TOKEN`. MCP tools have the same names\nand fields. Status 200 carries the output; any 4xx carries a [refusal](refusal-codes.md).',
    table(
      ['Operation', 'For'],
      all.map(([name, operation]) => [link(name), callers(operation)]),
    ),
    '## Inputs and outputs',
    ...all.flatMap(([name, operation]) => section(name, operation)),
    '## Shared shapes',
    ...SHAPES.flatMap(([schema, heading]) => [`### ${heading}`, fieldTable('Field', schema, 'output', headings)]),
    '### Action',
    'The name of an [action](actions.md).',
    '### Gate settings',
    'The same keys as in [business.json](settings.md#gate).',
  );
}
