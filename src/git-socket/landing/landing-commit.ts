import type { Candidate } from '../../broker/tasks/candidates.js';
import { submoduleRefusal } from '../../git/gitlinks.js';
import { isAncestor } from '../../git/refs.js';
import { writeCommit } from '../../git/write-commit.js';
import type { CommitId, DecisionId, TreeId } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import { mergeCandidate } from './merge-candidate.js';
import { refusalFor } from './obstacle.js';
import { type Description, describeSquash } from './squash-message.js';

export interface Work {
  candidate: Candidate;
  title: string;
  into: string;
  strategy: ProjectSettings['strategy'];
  /** It brings the forge's own commits into the history, which is worth a landing even if no file changes. */
  joinsUpstream?: boolean;
  /** Whether some of its commits could be in the parent's history already. Default: they could. */
  mayLandInPart?: boolean;
  /** None for a commit that is only tested. */
  decision?: DecisionId;
}

export interface LandingCommit {
  parent: CommitId;
  commit: CommitId;
  tree: TreeId;
  /** What really changes, which a rename on the tip can make differ from what the candidate changed. */
  paths: string[];
}

/** Whether it is worth a landing though no file changes. */
async function bringsHistory(gitDir: string, { candidate, joinsUpstream }: Work, parent: CommitId): Promise<boolean> {
  for (const { commit } of candidate.joins) if (!(await isAncestor(gitDir, commit, parent))) return true;
  return !!joinsUpstream;
}

/** Merges the candidate's change onto `parent`, with no work tree, and writes the commit that would land. */
export async function buildLandingCommit(
  gitDir: string,
  work: Work,
  parent: CommitId,
): Promise<LandingCommit | Refusal> {
  const { candidate, title, into, decision, mayLandInPart = true } = work;
  const { tree, paths, gitlink, obstacle } = await mergeCandidate(gitDir, candidate, {
    onto: parent,
    name: into,
    mayLandInPart,
  });
  if (obstacle) return refusalFor(candidate.id, obstacle);
  if (paths.length === 0 && !(await bringsHistory(gitDir, work, parent)))
    return new Refusal('nothing-to-land', `${into} already has everything in ${candidate.id}.`);
  if (gitlink !== undefined) return submoduleRefusal({ commit: candidate.commit, path: gitlink });

  const squash = work.strategy === 'squash';
  const { paragraphs, coAuthors, author }: Description = squash
    ? await describeSquash(gitDir, candidate, title, parent)
    : { paragraphs: [`Merge ${candidate.task}: ${oneLine(title)}`], coAuthors: [] };
  const trailers = [
    ...coAuthors,
    `Landgate-Task: ${candidate.task}`,
    `Landgate-Candidate: ${candidate.id}`,
    ...(decision ? [`Landgate-Decision: ${decision}`] : []),
  ];
  const message = `${[...paragraphs, trailers.join('\n')].join('\n\n')}\n`;
  const parents = squash ? [parent] : [parent, candidate.commit];
  return { parent, commit: await writeCommit(gitDir, { tree, parents, message, author }), tree, paths };
}
