import { idlePatterns } from '../../broker/settings/branch-checks.js';
import type { Business } from '../../broker/settings/business.js';
import { listRefs } from '../../git/refs.js';
import { gitFields } from '../../git/start-git.js';
import { headBranch } from '../../git-socket/projects/protection.js';
import { gitDirOf } from '../../git-socket/repository/bare-repository.js';
import { splitGlobs, touches } from '../../protocol/globs.js';
import type { Home } from '../../protocol/home.js';
import { oneLine } from '../../protocol/plain-text.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { BranchSettings, ProjectSettings } from '../../protocol/settings/project-settings.js';

/** Something that a list of paths is meant to do, which it does if `globs` hold a file. */
interface Expectation {
  key: string;
  pattern: string;
  globs: string[];
  /** What the warning says otherwise. */
  fault: string;
}

type Lists = BranchSettings & Partial<Pick<ProjectSettings, 'peoplePaths' | 'branches'>>;

function listsOf(settings: Lists): { key: string; paths?: string[] }[] {
  const { reviews = [], peoplePaths, autoLand = [], gate = {}, branches = {} } = settings;
  return [
    ...reviews.map(({ paths }, index) => ({ key: `reviews.${index}.paths`, paths })),
    { key: 'peoplePaths', paths: peoplePaths },
    ...autoLand.map(({ paths }, index) => ({ key: `autoLand.${index}.paths`, paths })),
    ...(gate.steps ?? []).map(({ paths }, index) => ({ key: `gate.steps.${index}.paths`, paths })),
    ...(gate.jobs ?? []).map(({ inputs }, index) => ({ key: `gate.jobs.${index}.inputs`, paths: inputs })),
    ...Object.entries(branches).flatMap(([pattern, own]) =>
      listsOf(own).map(({ key, paths }) => ({ key: `branches.${pattern}.${key}`, paths })),
    ),
  ];
}

/** For each pattern, in the order in which they are worth a warning. */
function expectationsOf(key: string, paths: string[]): Expectation[][] {
  const exclusions = paths.filter((pattern) => splitGlobs([pattern]).leftOut.length > 0);
  return paths.map((pattern) => {
    const [leftOut] = splitGlobs([pattern]).leftOut;
    const matches = { key, pattern, globs: [leftOut ?? pattern], fault: 'matches nothing on a protected tip' };
    if (leftOut !== undefined || exclusions.length === 0) return [matches];
    return [matches, { key, pattern, globs: [pattern, ...exclusions], fault: 'matches only what a ! leaves out' }];
  });
}

/** A warning for each path pattern that does nothing on any protected tip: a slip there switches a rule off unseen. */
async function unmatchedIn(gitDir: string, project: string, settings: ProjectSettings): Promise<string[]> {
  let unmet = listsOf(settings).flatMap(({ key, paths = [] }) => expectationsOf(key, paths));
  if (unmet.length === 0 && !settings.branches) return [];
  const protect = settings.protect ?? [await headBranch(gitDir)];
  const tips = (await listRefs(gitDir, 'refs/heads'))
    .map(({ name, object }) => ({ branch: name.slice('refs/heads/'.length), object }))
    .filter(({ branch }) => isProtected({ protect }, branch));
  for (const { object } of tips) {
    if (unmet.flat().length === 0) break;
    const files = await gitFields(gitDir, ['ls-tree', '-r', '-z', '--name-only', object]);
    unmet = unmet.map((ofPattern) => ofPattern.filter(({ globs }) => !touches(files, globs)));
  }
  const idle = idlePatterns(
    settings,
    protect,
    tips.map(({ branch }) => branch),
  );
  return unmet
    .flatMap((ofPattern) => ofPattern.slice(0, 1))
    .map(({ key, pattern, fault }) => `projects.${project}.${key}: ${oneLine(pattern)} ${fault}.`)
    .concat(idle.map((pattern) => `projects.${project}.branches: ${pattern} matches no branch that is protected.`));
}

/** It needs no service. A repository that cannot be read is passed over: other checks report that. */
export async function unmatchedPatterns(home: Home, { projects }: Business): Promise<string[]> {
  const warnings: string[] = [];
  for (const [project, settings] of projects) {
    warnings.push(...(await unmatchedIn(gitDirOf(home, project), project, settings).catch(() => [])));
  }
  return warnings;
}
