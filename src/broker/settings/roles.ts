import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { GATED_ONLY, isAmong, MERGE } from '../../protocol/actions.js';
import { action, name } from '../../protocol/fields.js';
import { HUMAN } from '../../protocol/ids.js';
import { parseInput } from '../../protocol/parse-input.js';
import { Refusal } from '../../protocol/refusal.js';
import { parseJson, readText, unreadable } from './json-file.js';

const correspondents = z
  .array(z.union([z.enum(['@technical', '@delivery']), name]))
  .describe('Roles or instances; @technical and @delivery mean whoever is that arbiter');

export const roleFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1),
  tools: z.array(z.enum(['read', 'grep', 'find', 'ls', 'write', 'edit', 'bash', 'web'])),
  network: z.enum(['full', 'api-only', 'none']),
  withinRole: z.array(action).describe('Done at once'),
  crossRole: z.array(action).describe("Done with a decision from the domain's arbiter"),
  credentials: z.array(z.string().min(1)),
  messaging: z.strictObject({ sendTo: correspondents, receiveFrom: correspondents }).optional(),
});

export interface Role extends z.output<typeof roleFile> {
  name: string;
  contract: string;
}

function filesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch (error) {
    throw unreadable(folder, error);
  }
}

/** The text of each role file and contract in a folder, by file name. */
export function readRoleTexts(folder: string): Record<string, string> {
  const files = filesIn(folder).filter((file) => /^[^.].*\.(json|md)$/.test(file));
  return Object.fromEntries(files.sort().map((file) => [file, readText(join(folder, file))]));
}

function grantProblem({ name, withinRole, crossRole }: Role): string | undefined {
  const hardWait = [...withinRole, ...crossRole].find((granted) => isAmong(GATED_ONLY, granted));
  if (hardWait && name !== HUMAN) return `${hardWait} is a hard wait, which no role but human can be granted`;
  if (withinRole.includes(MERGE)) return `withinRole: ${MERGE} always needs a decision, so it belongs in crossRole`;
  const twice = withinRole.find((granted) => crossRole.includes(granted));
  return twice && `${twice} is in both withinRole and crossRole`;
}

export function parseRoles(texts: Record<string, string>): Map<string, Role> {
  const roles = new Map<string, Role>();
  for (const [file, text] of Object.entries(texts)) {
    if (!file.endsWith('.json')) continue;
    const source = `roles/${file}`;
    const roleName = parseInput(name, file.slice(0, -'.json'.length), `The name of ${source}`, 'invalid-business');
    const settings = parseInput(roleFile, parseJson(text, source), source, 'invalid-business');
    const contract = (texts[`${roleName}.md`] ?? '').replaceAll('\r\n', '\n');
    const role = { ...settings, name: roleName, contract };
    const problem = grantProblem(role);
    if (problem) throw new Refusal('invalid-business', `${source}: ${problem}.`);
    roles.set(roleName, role);
  }
  return roles;
}
