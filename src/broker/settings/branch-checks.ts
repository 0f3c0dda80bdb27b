import { isDeepStrictEqual } from 'node:util';
import { isProtected } from '../../protocol/protected-branch.js';
import { withBranchSettings } from '../../protocol/settings/branch-settings.js';
import { gateSettings } from '../../protocol/settings/gate-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';

/** All branches share these. */
const THE_PROJECTS = ['slots', 'runner'] as const;

/** The key, and what is wrong there, if some pattern's gate would be refused as a project's. */
export function branchGateProblem(project: ProjectSettings): [key: string, problem: string] | undefined {
  for (const [pattern, own] of Object.entries(project.branches ?? {})) {
    const { gate } = withBranchSettings(project, own);
    const shared = THE_PROJECTS.find((key) => !isDeepStrictEqual(gate[key], project.gate[key]));
    if (shared) return [`branches.${pattern}.gate.${shared}`, "all branches share this; set it in the project's gate"];
    const [issue] = gateSettings.safeParse(gate).error?.issues ?? [];
    if (issue) return [['branches', pattern, 'gate', ...issue.path.map(String)].join('.'), issue.message];
  }
  return undefined;
}

/** A misspelt pattern would leave its branches with the project's settings, unseen. `existing` are protected branches. */
export function idlePatterns({ branches = {} }: ProjectSettings, protect: string[], existing: string[]): string[] {
  return Object.keys(branches).filter(
    (pattern) =>
      !isProtected({ protect }, pattern) &&
      ![...protect, ...existing].some((name) => isProtected({ protect: [pattern] }, name)),
  );
}
