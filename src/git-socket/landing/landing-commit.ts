import type { Candidate } from '../../broker/tasks/candidates.js';
import { changedInTrees } from '../../git/changed-paths.js';
import { submoduleRefusal } from '../../git/gitlinks.js';
import { isAncestor, treeOf } from '../../git/refs.js';
import { type NewCommit, writeCommit } from '../../git/write-commit.js';
import type { CommitId, DecisionId, TreeId } from '../../protocol/ids.js';
import type { CombinedFile } from '../../protocol/merges.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import type { MergeRule } from '../../protocol/settings/merge-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import { keepOpen, noteParagraphs, partMessage } from './footers.js';
import { type MergedCandidate, mergeCandidate } from './merge-candidate.js';
import { refusalFor } from './obstacle.js';
import { type Replayed, rebaseCommits } from './rebase-commits.js';
import { lostInRegenerating, NotRegenerated, type Regeneration } from './regenerate.js';
import { type Description, describeSquash } from './squash-message.js';

export interface Work {
  candidate: Candidate;
  title: string;
  into: string;
  strategy: ProjectSettings['strategy'];
  merges?: MergeRule[];
  /** The result of a regeneration, if it has been made. */
  regenerated?: (wanted: Regeneration) => TreeId | Refusal | undefined;
  /** It brings the forge's own commits into the history, which is worth a landing even if no file changes. */
  joinsUpstream?: boolean;
  /** Whether some of its commits could be in the parent's history already. Default: they could. */
  mayLandInPart?: boolean;
  /** None for a commit that is only tested. */
  decision?: DecisionId;
}

export interface LandingCommit {
  parent: CommitId;
  /** The commits of a rebase that lie between `parent` and `commit`, oldest first. */
  earlier: CommitId[];
  commit: CommitId;
  tree: TreeId;
  /** What really changes, which a rename on the tip can make differ from what the candidate changed. */
  paths: string[];
  combined: CombinedFile[];
}

/** Whether it is worth a landing though no file changes. */
async function bringsHistory(gitDir: string, { candidate, joinsUpstream }: Work, parent: CommitId): Promise<boolean> {
  for (const { commit } of candidate.joins) if (!(await isAncestor(gitDir, commit, parent))) return true;
  return !!joinsUpstream;
}

async function withRegenerated(
  gitDir: string,
  { candidate, into, regenerated }: Work,
  onto: CommitId,
  merged: MergedCandidate,
): Promise<MergedCandidate | Refusal> {
  const { regenerate: rules, combined } = merged;
  if (rules.length === 0) return merged;
  const conflicts = combined.filter((file) => file.with === 'regenerate').map(({ path }) => path);
  const wanted = { candidate: candidate.id, into, onto, tree: merged.tree, rules, conflicts };
  const tree = regenerated?.(wanted) ?? new NotRegenerated(wanted, [...merged.paths, ...conflicts]);
  if (tree instanceof Refusal) return tree;
  const changed = await changedInTrees(gitDir, await treeOf(gitDir, onto), tree);
  if (changed.paths.length === 0) return lostInRegenerating(wanted);
  const written = new Set([...conflicts, ...(await changedInTrees(gitDir, merged.tree, tree)).paths]);
  const joined = combined.filter(({ path }) => !written.has(path));
  const made = [...written].map((path) => ({ path, with: 'regenerate' as const }));
  return { ...merged, ...changed, tree, combined: [...joined, ...made] };
}

/** The last commit of a rebase keeps its message, in a form that Landgate's trailers can follow. */
function describeLast({ message, author }: Replayed, { title }: Work, count: number): Description {
  const { body, notes, trailers } = partMessage(message);
  const counted = count > 1 ? [`Landgate-Commits: ${count}`] : [];
  const paragraphs = [keepOpen(body) || `Change for ${oneLine(title)}`, ...noteParagraphs(notes)];
  return { paragraphs, trailers: [...trailers, ...counted], author };
}

function messageOf({ paragraphs, trailers }: Description, { candidate, decision }: Work): string {
  const own = [
    `Landgate-Task: ${candidate.task}`,
    `Landgate-Candidate: ${candidate.id}`,
    ...(decision ? [`Landgate-Decision: ${decision}`] : []),
  ];
  return `${[...paragraphs, [...trailers, ...own].join('\n')].join('\n\n')}\n`;
}

/** What the strategy writes, oldest first. Each commit has the one before it as a parent, besides those that it lists. */
async function commitsFor(gitDir: string, work: Work, onto: CommitId, tree: TreeId): Promise<NewCommit[] | Refusal> {
  const { candidate, title, into, strategy, merges = [] } = work;
  const last = (description: Description, parents: CommitId[] = []): NewCommit => {
    return { tree, parents, message: messageOf(description, work), author: description.author };
  };
  if (strategy === 'merge')
    return [last({ paragraphs: [`Merge ${candidate.task}: ${oneLine(title)}`], trailers: [] }, [candidate.commit])];

  const goal = { onto, name: into, rules: { merges, tip: onto }, tree };
  const replayed = strategy === 'rebase' ? await rebaseCommits(gitDir, candidate, goal) : [];
  if (!Array.isArray(replayed)) return refusalFor(candidate.id, replayed);
  const final = replayed.at(-1);
  return [
    ...replayed.slice(0, -1).map((commit) => ({ ...commit, parents: [], message: `${commit.message}\n` })),
    last(final ? describeLast(final, work, replayed.length) : await describeSquash(gitDir, candidate, title, onto)),
  ];
}

/** Merges the candidate's change onto `parent`, with no work tree, and writes the commits that would land. */
export async function buildLandingCommit(
  gitDir: string,
  work: Work,
  parent: CommitId,
): Promise<LandingCommit | Refusal> {
  const { candidate, into, merges = [], mayLandInPart = true } = work;
  const target = { onto: parent, name: into, rules: { merges, tip: parent }, mayLandInPart };
  const first = await mergeCandidate(gitDir, candidate, target);
  if (first.obstacle) return refusalFor(candidate.id, first.obstacle);
  const merged = await withRegenerated(gitDir, work, parent, first);
  if (merged instanceof Refusal) return merged;
  const { tree, paths, gitlink, combined } = merged;
  if (paths.length === 0 && !(await bringsHistory(gitDir, work, parent)))
    return new Refusal('nothing-to-land', `${into} already has everything in ${candidate.id}.`);
  if (gitlink !== undefined) return submoduleRefusal({ commit: candidate.commit, path: gitlink });

  const commits = await commitsFor(gitDir, work, parent, tree);
  if (commits instanceof Refusal) return commits;
  const line = [parent];
  for (const commit of commits)
    line.push(await writeCommit(gitDir, { ...commit, parents: [...line.slice(-1), ...commit.parents] }));
  return { parent, earlier: line.slice(1, -1), commit: line.at(-1) as CommitId, tree, paths, combined };
}
