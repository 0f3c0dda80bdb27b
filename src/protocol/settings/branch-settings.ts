import { isProtected } from '../protected-branch.js';
import type { BranchSettings, ProjectSettings } from './project-settings.js';

type Settings = Pick<ProjectSettings, 'gate' | 'branches'>;

const closeness = (pattern: string): number => (pattern.includes('*') ? pattern.replaceAll('*', '').length : 1e6);

/**
 * For each setting that the branch does not take from its project, the pattern that gives it. Of several that state
 * it, the closest wins: the branch's own name, then the most characters other than `*`, then the last one written.
 */
export function patternsInForce({ branches = {} }: Settings, branch: string): Map<keyof BranchSettings, string> {
  const matching = Object.entries(branches)
    .filter(([pattern]) => isProtected({ protect: [pattern] }, branch))
    .sort(([one], [other]) => closeness(one) - closeness(other));
  return new Map(
    matching.flatMap(([pattern, own]) =>
      Object.keys(own).map((key) => [key as keyof BranchSettings, pattern] as const),
    ),
  );
}

/** A stated setting replaces the project's, and a stated gate does so field by field. */
export function withBranchSettings<Project extends Settings>(project: Project, own: BranchSettings): Project {
  return { ...project, ...own, gate: own.gate ? { ...project.gate, ...own.gate } : project.gate, branches: undefined };
}

/** A project's settings as they hold for one branch. */
export function settingsFor<Project extends Settings>(project: Project, branch: string): Project {
  const { branches } = project;
  if (!branches) return project;
  const own = [...patternsInForce(project, branch)].map(([key, pattern]) => [key, branches[pattern]?.[key]]);
  return withBranchSettings(project, Object.fromEntries(own));
}

/** The project's own settings, and those of each pattern, each with what its keys start with in the business file. */
export function everyVariant<Project extends Settings>(project: Project): { prefix: string; settings: Project }[] {
  const variants = Object.entries(project.branches ?? {}).map(([pattern, own]) => ({
    prefix: `branches.${pattern}.`,
    settings: withBranchSettings(project, own),
  }));
  return [{ prefix: '', settings: project }, ...variants];
}
