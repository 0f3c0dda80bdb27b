import { isJsonObject, type JsonObject } from '../../protocol/merge-patch.js';
import { Refusal } from '../../protocol/refusal.js';
import { openForm } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { call } from '../service/call.js';

export function patchFrom(text: string, what: string): JsonObject {
  const next = 'Write it like this: {"gate": {"slots": 2}}';
  let patch: unknown;
  try {
    patch = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new Refusal('invalid-request', `${what} are not JSON: ${(error as Error).message}.`, { next });
  }
  if (isJsonObject(patch)) return patch;
  throw new Refusal('invalid-request', `${what} must be a JSON object.`, { next });
}

export async function saveSettings(project: string, settings: JsonObject): Promise<void> {
  const { warnings } = await call('set_project', { project, settings });
  if (warnings.length > 0) openForm({ title: 'Saved, with a warning', fields: <Prose text={warnings.join('\n')} /> });
}
