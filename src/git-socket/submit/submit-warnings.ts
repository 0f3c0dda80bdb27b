import { queueOf } from '../../broker/landing/landings.js';
import { projectFor } from '../../broker/settings/projects.js';
import { candidateById, pathsOf } from '../../broker/tasks/candidates.js';
import { mayLandInPart } from '../../broker/tasks/shared-commits.js';
import { taskById } from '../../broker/tasks/tasks.js';
import type { Rules } from '../../git/merging/apply-rules.js';
import { writeCommit } from '../../git/write-commit.js';
import { foldName } from '../../protocol/fold-name.js';
import { shortCommit, taskOf } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { type MergedCandidate, mergeCandidate } from '../landing/merge-candidate.js';
import { type Obstacle, refusalFor, tell } from '../landing/obstacle.js';
import { rebaseCommits } from '../landing/rebase-commits.js';
import type { Repository } from '../repository/repository.js';
import type { Base, Submitted } from './find-base.js';
import { openConflicts } from './open-conflicts.js';

export type Warning = Output<'request_review'>['warnings'][number];

/** Merging the tip mends nothing while the other change is not in it. */
const ONCE_IT_LANDS = 'There is nothing to mend yet. Whichever lands second must first run: landgate sync';

/** Each comparison is two merges, and the author is waiting. */
const COMPARED_LANDINGS = 10;

export interface Forecast {
  /** What would change on the tip as it is now. */
  paths: string[];
  warnings: Warning[];
}

function warningOf(other: string, obstacle: Obstacle): Warning {
  return { code: obstacle.code, with: other, ...tell('It', obstacle), next: obstacle.next };
}

/** The path, and the folders above it. */
function placesOf(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
}

/** Merges onto the result each queued landing that touches the same files, or spells one of their names another way. */
async function queueWarnings(
  { broker, project, gitDir }: Repository,
  { into, tip, task }: Submitted,
  { tree, paths }: MergedCandidate,
  rules: Rules,
): Promise<Warning[]> {
  const queued = queueOf(broker, project, into).filter((landing) => landing.task !== task?.id);
  if (queued.length === 0) return [];
  const own = new Set(paths);
  const spellings = new Map([...new Set(paths.flatMap(placesOf))].map((place) => [foldName(place), place]));
  const meets = (path: string): boolean =>
    own.has(path) || placesOf(path).some((place) => (spellings.get(foldName(place)) ?? place) !== place);
  const overlapping = queued.filter(({ candidate }) => pathsOf(broker, candidate).some(meets));
  if (overlapping.length === 0) return [];

  const onto = await writeCommit(gitDir, { tree, parents: [tip], message: 'forecast' });
  const warnings: Warning[] = [];
  for (const { candidate } of overlapping.slice(0, COMPARED_LANDINGS)) {
    const target = { onto, name: candidate, rules, mayLandInPart: false };
    const { obstacle } = await mergeCandidate(gitDir, candidateById(broker, candidate), target);
    if (obstacle?.code !== 'merge-conflict') continue;
    const shared = obstacle.paths.filter((path) => spellings.has(foldName(path)));
    if (shared.length > 0) warnings.push(warningOf(candidate, { ...obstacle, paths: shared, next: ONCE_IT_LANDS }));
  }
  return warnings;
}

/** Merges the change onto the tip, and warns of what would stop it there or after other tasks. Refuses a path that is too long. */
export async function forecast(
  repository: Repository,
  submitted: Submitted,
  { base, stackedOn, commits }: Base,
  landsAsMerge: boolean,
): Promise<Forecast> {
  const { broker, project, gitDir } = repository;
  const { commit, into, tip, task } = submitted;
  // Without the work under it, a stacked change would seem to conflict with the tip.
  if (stackedOn && taskById(broker, taskOf(stackedOn)).state === 'open') return { paths: [], warnings: [] };
  const inPart = mayLandInPart(broker, { id: task?.id, project, into }, commits);
  const { strategy, merges = [] } = projectFor(broker, project, into);
  const target = { onto: tip, name: into, rules: { merges, tip }, mayLandInPart: inPart };
  const merged = await mergeCandidate(gitDir, { base, commit }, target);
  const { paths, gitlink, obstacle } = merged;
  if (obstacle?.code === 'limit-exceeded') throw refusalFor(shortCommit(commit), obstacle);
  if (obstacle) return { paths: [], warnings: [warningOf(into, obstacle)] };
  if (strategy === 'rebase' && !landsAsMerge) {
    const replayed = await rebaseCommits(gitDir, { base, commit }, { ...target, ...merged });
    if (!Array.isArray(replayed)) return { paths, warnings: [warningOf(into, replayed)] };
  }

  const does = 'cannot land with the submodule at';
  const submodule =
    gitlink === undefined ? [] : [warningOf(into, { code: 'submodule-refused', does, paths: [gitlink] })];
  const [queued, open] = await Promise.all([
    queueWarnings(repository, submitted, merged, target.rules),
    openConflicts(repository, submitted, merged, target.rules),
  ]);
  const others = open.map(({ candidate, paths: shared }) =>
    warningOf(candidate, {
      code: 'merge-conflict',
      does: `conflicts with ${candidate}, which has not landed, in`,
      paths: shared,
      next: ONCE_IT_LANDS,
    }),
  );
  return { paths, warnings: [...submodule, ...queued, ...others] };
}
