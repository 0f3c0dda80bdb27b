import { protectedBranch, tipOf } from '../../broker/landing/protected-branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { readWorkspaces } from '../../gate/workspaces/read-workspaces.js';
import { suggestJobs } from '../../gate/workspaces/suggest-jobs.js';
import { committedFiles } from '../../git/committed-files.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { Repository } from '../repository/repository.js';

/** Jobs for the workspaces at the recorded tip of a protected branch, by default the project's first. */
export async function suggestAtTip(
  { broker, project, gitDir }: Repository,
  named?: string,
): Promise<Output<'suggest_jobs'>> {
  const settings = projectNamed(broker, project);
  const branch = named ?? settings.defaultBranch;
  const commit = tipOf(protectedBranch(broker, settings, branch));
  const files = await committedFiles(gitDir, commit);
  return { project, branch, commit, ...suggestJobs(await readWorkspaces(files), files.paths) };
}
