import type { CommitId, TreeId } from '../protocol/ids.js';
import { gitFields } from './start-git.js';

const KEYS = ['Task', 'Candidate', 'Decision', 'Branch', 'Trail', 'Commits'];
const FORMAT = [
  '%H%n%T%n%P',
  ...KEYS.map((key) => `%(trailers:key=Landgate-${key},valueonly,unfold,separator=%x2C)`),
].join('%n');

/** A commit, and what its trailers claim. One that it lacks is empty. */
export interface TrailedCommit {
  commit: CommitId;
  tree: TreeId;
  parents: CommitId[];
  task: string;
  candidate: string;
  decision: string;
  branch: string;
  trail: string;
  /** How many first-parent commits the landing made, of which this is the last. */
  count: number;
}

async function log(gitDir: string, args: string[], revisions: string[]): Promise<TrailedCommit[]> {
  // Given no revision, git would show HEAD.
  if (revisions.length === 0) return [];
  const input = `${revisions.join('\n')}\n`;
  const config = { 'core.commitGraph': 'false', 'log.showSignature': 'false' };
  const entries = await gitFields(gitDir, ['log', '-z', `--format=${FORMAT}`, ...args, '--stdin'], { input, config });
  return entries.map((entry) => {
    const [commit, tree, parents = '', task = '', candidate = '', decision = '', branch = '', trail = '', count = ''] =
      entry.split('\n');
    const ids = { commit, tree, parents: parents.split(' ').filter(Boolean) };
    return {
      ...ids,
      task,
      candidate,
      decision,
      branch,
      trail,
      count: /^[1-9]\d{0,3}$/.test(count) ? Number(count) : 1,
    } as TrailedCommit;
  });
}

/** Those of the commits that the repository has. */
export async function readCommits(gitDir: string, commits: CommitId[]): Promise<Map<CommitId, TrailedCommit>> {
  const found = await log(gitDir, ['--no-walk=unsorted', '--ignore-missing'], commits);
  return new Map(found.map((entry) => [entry.commit, entry]));
}

/** The first-parent commits of `tip` that `since` does not have, oldest first. */
export function firstParents(gitDir: string, tip: CommitId, since?: CommitId | null): Promise<TrailedCommit[]> {
  return log(gitDir, ['--first-parent', '--reverse'], since ? [tip, `^${since}`] : [tip]);
}
