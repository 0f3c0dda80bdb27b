import { isConfirmed, SPEC_PATH, type Spec } from '../../broker/decisions/spec.js';
import { branchOf } from '../../broker/landing/branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { gitText, runGit } from '../../git/start-git.js';
import type { CommitId } from '../../protocol/ids.js';
import type { Repository } from '../repository/repository.js';

/** The spec at the recorded tip of the project's first protected branch. */
export async function readSpec({ broker, project, gitDir }: Repository): Promise<Spec> {
  const { tip } = branchOf(broker, project, projectNamed(broker, project).defaultBranch);
  const file = tip && (await runGit(gitDir, ['cat-file', 'blob', `${tip}:${SPEC_PATH}`], { answers: [128] }));
  if (!tip || file?.status !== 0)
    return { project, spec_path: SPEC_PATH, spec_commit: null, confirmed: false, text: null };
  const commit = (await gitText(gitDir, ['rev-list', '-1', '--first-parent', tip, '--', SPEC_PATH])) as CommitId;
  const text = new TextDecoder().decode(file.stdout);
  return { project, spec_path: SPEC_PATH, spec_commit: commit, confirmed: isConfirmed(broker, project, commit), text };
}
