import type { Business } from '../../broker/settings/business.js';
import { listRefs } from '../../git/refs.js';
import { gitFields } from '../../git/start-git.js';
import { headBranch } from '../../git-socket/projects/protection.js';
import { gitDirOf } from '../../git-socket/repository/bare-repository.js';
import { touches } from '../../protocol/globs.js';
import type { Home } from '../../protocol/home.js';
import { oneLine } from '../../protocol/plain-text.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';

function patternsOf({ reviews, peoplePaths, gate }: ProjectSettings): { key: string; pattern: string }[] {
  const lists = [
    ...reviews.map(({ paths }, index) => ({ key: `reviews.${index}.paths`, paths })),
    { key: 'peoplePaths', paths: peoplePaths },
    ...gate.steps.map(({ paths }, index) => ({ key: `gate.steps.${index}.paths`, paths })),
  ];
  return lists.flatMap(({ key, paths = [] }) => paths.map((pattern) => ({ key, pattern })));
}

/** A warning for each path pattern that matches nothing on any protected tip: a slip there switches a rule off unseen. */
async function unmatchedIn(gitDir: string, project: string, settings: ProjectSettings): Promise<string[]> {
  let unmatched = patternsOf(settings);
  if (unmatched.length === 0) return [];
  const protect = settings.protect ?? [await headBranch(gitDir)];
  for (const { name, object } of await listRefs(gitDir, 'refs/heads')) {
    if (unmatched.length === 0 || !isProtected({ protect }, name.slice('refs/heads/'.length))) continue;
    const files = await gitFields(gitDir, ['ls-tree', '-r', '-z', '--name-only', object]);
    unmatched = unmatched.filter(({ pattern }) => !touches(files, [pattern]));
  }
  return unmatched.map(
    ({ key, pattern }) => `projects.${project}.${key}: ${oneLine(pattern)} matches nothing on a protected tip.`,
  );
}

/** It needs no service. A repository that cannot be read is passed over: other checks report that. */
export async function unmatchedPatterns(home: Home, { projects }: Business): Promise<string[]> {
  const warnings: string[] = [];
  for (const [project, settings] of projects) {
    warnings.push(...(await unmatchedIn(gitDirOf(home, project), project, settings).catch(() => [])));
  }
  return warnings;
}
