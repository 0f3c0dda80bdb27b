import { isDeepStrictEqual } from 'node:util';
import { requireAdministrator } from '../../broker/authority/classify.js';
import type { Instance } from '../../broker/settings/business.js';
import {
  businessFrom,
  editBusiness,
  readBusinessTexts,
  type WrittenBusiness,
} from '../../broker/settings/business-file.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { credentialUrls, requireHttpUrl } from '../../git/forge/credential-file.js';
import { isJsonObject, type JsonObject, mergePatch } from '../../protocol/merge-patch.js';
import type { Input } from '../../protocol/operations/operations.js';
import { parseInput } from '../../protocol/parse-input.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { branchSettings, type ProjectSettings, projectSettings } from '../../protocol/settings/project-settings.js';
import type { GitSocket } from '../git-socket.js';
import { branchTips } from './protection.js';
import { checkTips, requireSandbox } from './settings-checks.js';

type Written = NonNullable<WrittenBusiness['projects']>[string];

/** A misspelt key that is only to be removed would pass the schema, and leave the setting that was meant in force. */
function requireKnownKeys(patch: unknown, shape: object, prefix = ''): void {
  const unknown = Object.keys(isJsonObject(patch) ? patch : {}).find((key) => !Object.hasOwn(shape, key));
  if (unknown === undefined) return;
  throw new Refusal('invalid-request', `There is no setting ${prefix}${unknown.slice(0, 100)}.`, {
    next: `Name one of: ${Object.keys(shape).join(', ')}`,
  });
}

function patched({ projects }: WrittenBusiness, project: string, patch: JsonObject): Written {
  return mergePatch(projects?.[project] ?? notFound('project', project), patch) as Written;
}

function changedKeys(before: JsonObject, after: JsonObject): string[] {
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const [was, is] = [before[key], after[key]];
    if (key === 'gate') return changedKeys(was as JsonObject, is as JsonObject).map((inner) => `gate.${inner}`);
    return isDeepStrictEqual(was, is) ? [] : key;
  });
}

/**
 * Changes the project's entry in the business file, once every check has passed, and waits until that is in force. The
 * checks take time, so a patch that was made from the file is made again by `freshPatch` as it is written.
 */
export async function setProject(
  socket: GitSocket,
  caller: () => Instance,
  { project, settings: patch, credential }: Input<'set_project'>,
  freshPatch = (): JsonObject => patch,
): Promise<{ changed: string[]; warnings: string[] }> {
  const { broker } = socket;
  requireAdministrator(caller(), "Changing a project's settings");
  const { protect } = projectNamed(broker, project);
  requireKnownKeys(patch, projectSettings.shape);
  requireKnownKeys(patch.gate, projectSettings.shape.gate.shape, 'gate.');
  for (const [pattern, own] of Object.entries(isJsonObject(patch.branches) ? patch.branches : {})) {
    requireKnownKeys(own, branchSettings.shape, `branches.${pattern}.`);
    requireKnownKeys(isJsonObject(own) && own.gate, projectSettings.shape.gate.shape, `branches.${pattern}.gate.`);
  }
  const texts = readBusinessTexts(broker.home);
  businessFrom(texts);
  const written = JSON.parse(texts.business) as WrittenBusiness;
  const [before, after] = [{}, patch].map((change) =>
    parseInput(projectSettings, patched(written, project, change), project),
  ) as [ProjectSettings, ProjectSettings];
  const changed = changedKeys(before, after);

  if (credential) requireHttpUrl(credentialUrls(after));
  const warnings: string[] = [];
  if (['gate.sandbox', 'gate.runner', 'branches'].some((key) => changed.includes(key)))
    warnings.push(...(await requireSandbox(after)));
  if (changed.includes('protect') && after.protect) {
    const { gitDir } = socket.repository(project);
    warnings.push(...(await checkTips(gitDir, await branchTips(gitDir), project, after.protect, protect)));
  }

  requireAdministrator(caller(), "Changing a project's settings");
  editBusiness(broker.home, (current) => {
    current.projects = { ...current.projects, [project]: patched(current, project, freshPatch()) };
  });
  await socket.refresh(caller().name);
  await socket.catchUp(project);
  if (broker.businessProblem) warnings.push(broker.businessProblem.message);
  return { changed, warnings };
}
