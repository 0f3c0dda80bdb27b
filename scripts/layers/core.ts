import { neededBy } from './graph.js';
import type { Graph } from './imports.js';

const inFolder = (folder: string, names: string): string[] =>
  names.split(/\s+/).map((name) => `src/${folder}/${name}.ts`);

/** The core: the code that can move a protected ref, or approve or spend a decision, and all the code that it imports. */
export const CORE = [
  ...inFolder('git-socket/landing', 'land-work clearance base-state drift sign-landings settle-intent'),
  ...inFolder('git-socket/landing', 'move-by-person create-branch reconcile'),
  ...inFolder('git-socket/repository', 'bare-repository repository-lock ref-writers pins gate-refs disk-full'),
  ...inFolder('git-socket/push', 'push-rules existing-refs'),
  ...inFolder('broker/landing', 'lock check-land land-rules intents record-land record-move'),
  ...inFolder('broker/landing', 'landings landing-allowance open-intent branches protected-branches recorded-tips'),
  ...inFolder('broker/decisions', 'decisions live-decisions change-decision decision-lock decision-refusals'),
  ...inFolder('broker/decisions', 'resolve-decision override-refusal'),
  ...inFolder('broker/authority', 'authority classify sight former-sight belongings is-named-in'),
  ...inFolder('broker/reviews', 'verdicts review-rules owner-rules'),
  ...inFolder('broker/tasks', 'tasks change-task candidates'),
  ...inFolder('broker/gates', 'gate-runs lapsed-greens'),
  ...inFolder('broker/flags', 'flag-answers'),
  ...inFolder('broker/rules', 'auto-land rule-facts approve-by-rule'),
  ...inFolder('broker/settings', 'projects outages'),
  ...inFolder('broker/store', 'broker trail changes'),
  ...inFolder('gate', 'definition'),
  ...inFolder(
    'git',
    'start-git git-process git-pool git-failure command-kinds clean-environment kept-git kept-process',
  ),
  ...inFolder('git', 'refs ref-names find-commits secure-commits sign-commit write-commit store-object'),
  ...inFolder('git', 'merge ready-git gitlinks find-in-tree input-tree tree-objects'),
  ...inFolder('git/merging', 'merge-with-rules apply-rules union scratch-index'),
];

/** Only the core may name these. */
const GUARDED = /\b(moveBranch|rewriteBranch|storeIntent|storePersonIntent|moveTip|updateDecision|spendDecision)\b/;

const LAND_WORK = 'src/git-socket/landing/land-work.ts';

/** How many lines of code, apart from the protocol, a reader of the landing may be asked to read. */
export const MOST_LANDING_LINES = 2500;

const isProtocol = (file: string): boolean => file.startsWith('src/protocol/');

export function linesIn(sources: Map<string, string>, files: Iterable<string>): number {
  const texts = [...files].filter((file) => !isProtocol(file)).map((file) => sources.get(file) ?? '');
  return texts.join('').split('\n').length - 1;
}

export function landingLines(sources: Map<string, string>, code: Graph): number {
  return linesIn(sources, neededBy(code, LAND_WORK));
}

export function coreProblems(sources: Map<string, string>, code: Graph, core = CORE): string[] {
  const problems = core
    .filter((file) => !sources.has(file))
    .map((file) => `${file}: is listed in the core, and is missing`);
  for (const [file, text] of sources) {
    const guarded = !core.includes(file) && GUARDED.exec(text)?.[0];
    if (guarded) problems.push(`${file}: only the core may use ${guarded}`);
    const outside = core.includes(file)
      ? code.get(file)?.filter((other) => !core.includes(other) && !isProtocol(other))
      : [];
    for (const other of outside ?? []) problems.push(`${file}: is in the core, and may not import ${other}`);
  }
  const lines = landingLines(sources, code);
  if (lines > MOST_LANDING_LINES)
    problems.push(`${LAND_WORK}: needs ${lines} lines, and may need ${MOST_LANDING_LINES}`);
  return problems;
}
