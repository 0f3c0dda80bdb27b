import { execFileSync } from 'node:child_process';
import { readWorkspaces } from '../../src/gate/workspaces/read-workspaces.js';
import { suggestJobs } from '../../src/gate/workspaces/suggest-jobs.js';
import { committedFiles } from '../../src/git/committed-files.js';
import { inputTree } from '../../src/git/input-tree.js';
import { endSharedGit } from '../../src/git/kept-git.js';
import { treeOf } from '../../src/git/refs.js';
import { gitFields, gitLines } from '../../src/git/start-git.js';
import { touches } from '../../src/protocol/globs.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { printable } from '../../src/protocol/plain-text.js';
import type { JobSettings } from '../../src/protocol/settings/gate-settings.js';

const MANIFESTS = ['**/package.json', 'pnpm-workspace.yaml'];
const LOCK_FILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml'];

interface Change {
  jobs: number;
  needed: number;
  /** Were every job also given all that lies outside the workspaces. */
  neededAtMost: number;
  changesLockFile: boolean;
  /** Whether it changes a path that no job sees. */
  isPartlyUnseen: boolean;
}

async function suggestedAt(gitDir: string, commit: CommitId): Promise<{ jobs: JobSettings[]; folders: string[] }> {
  const files = await committedFiles(gitDir, commit);
  const workspaces = await readWorkspaces(files);
  return { jobs: suggestJobs(workspaces, files.paths).jobs, folders: workspaces.members.map(({ folder }) => folder) };
}

/** The jobs are suggested anew whenever a manifest changes, as by a team that keeps them up to date. */
async function replay(gitDir: string, commits: CommitId[]): Promise<Change[]> {
  const changes: Change[] = [];
  let jobs: JobSettings[] = [];
  let folders: string[] = [];
  for (const [index, commit] of commits.slice(1).entries()) {
    const [before, after] = [await treeOf(gitDir, commits[index] as CommitId), await treeOf(gitDir, commit)];
    const paths = await gitFields(gitDir, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', before, after]);
    if (index === 0 || touches(paths, MANIFESTS)) ({ jobs, folders } = await suggestedAt(gitDir, commit));
    let needed = 0;
    for (const { inputs } of jobs)
      if ((await inputTree(gitDir, before, inputs)).id !== (await inputTree(gitDir, after, inputs)).id) needed++;
    const isPartlyUnseen = paths.some((path) => !jobs.some(({ inputs }) => touches([path], inputs)));
    const neededAtMost = paths.every((path) => touches([path], folders)) ? needed : jobs.length;
    changes.push({
      jobs: jobs.length,
      needed,
      neededAtMost,
      changesLockFile: touches(paths, LOCK_FILES),
      isPartlyUnseen,
    });
  }
  return changes;
}

function summary(label: string, changes: Change[]): string {
  const total = (field: 'jobs' | 'needed'): number => changes.reduce((sum, change) => sum + change[field], 0);
  const saved =
    changes.length > 0 ? `, so ${(100 - (100 * total('needed')) / total('jobs')).toFixed(1)}% are saved` : '';
  return `${changes.length} ${label} need ${total('needed')} of ${total('jobs')} job runs${saved}`;
}

const [source, count = '', ...rest] = process.argv.slice(2);
if (!source || !/^[1-9]\d{0,6}$/.test(count) || rest.length > 0) {
  console.error('Usage: scripts/replay-jobs REPO N\nREPO is a local repository, and N a number of changes from 1 up.');
  process.exit(2);
}

try {
  const gitDir = execFileSync('git', ['-C', source, 'rev-parse', '--absolute-git-dir'], { stdio: 'pipe' })
    .toString()
    .trim();
  const history = ['rev-list', '--first-parent', '--reverse', `--max-count=${Number(count) + 1}`, 'HEAD'];
  const commits = (await gitLines(gitDir, history)) as CommitId[];
  if (commits.length <= Number(count)) throw new Error(`${source} has only ${commits.length - 1} changes.`);
  const changes = await replay(gitDir, commits).finally(() => endSharedGit(gitDir));
  const those = (fits: (change: Change) => boolean): Change[] => changes.filter(fits);
  console.log(`Up to ${commits.at(-1)}, which has ${changes.at(-1)?.jobs} jobs`);
  console.log(summary('changes', changes));
  console.log(
    summary(
      'that leave the lock file alone',
      those(({ changesLockFile }) => !changesLockFile),
    ),
  );
  console.log(
    summary(
      'changes, if every job saw all that is outside the workspaces,',
      changes.map((change) => ({ ...change, needed: change.neededAtMost })),
    ),
  );
  console.log(`${those(({ needed }) => needed === 0).length} need no job`);
  console.log(`${those(({ needed, jobs }) => needed === jobs).length} need every job`);
  console.log(`${those(({ isPartlyUnseen }) => isPartlyUnseen).length} change a path that no job sees`);
} catch (error) {
  console.error(printable(`replay-jobs: ${(error as Error).message}`));
  process.exitCode = 1;
}
