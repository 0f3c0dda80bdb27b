import { gitlinkInTree, submoduleRefusal } from '../../git/gitlinks.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import { everyVariant } from '../../protocol/settings/branch-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import { sandboxProblem } from '../../sandbox/probe.js';
import type { BranchTips } from './protection.js';

const UNSANDBOXED =
  'Without a sandbox, gate steps run as the service does: a candidate can read and write the home folder.';

/** Returns a warning for a gate that goes without the sandbox. */
export async function requireSandbox(project: Pick<ProjectSettings, 'gate' | 'branches'>): Promise<string[]> {
  if (project.gate.runner) return [];
  const kinds = everyVariant(project).map(({ settings }) => settings.gate.sandbox);
  const problem = kinds.includes('bwrap') && (await sandboxProblem());
  if (!problem) return kinds.includes('none') ? [UNSANDBOXED] : [];
  throw new Refusal('gate-unavailable', `The sandbox does not work here. ${problem}`, {
    next: `Mend that and try again, or go without it: --sandbox none. ${UNSANDBOXED}`,
  });
}

/**
 * Refuses a submodule at a tip that is to become protected. `earlier` is the list of a project that has been imported.
 * Returns a warning for each named branch that does not exist.
 */
export async function checkTips(
  gitDir: string,
  tips: BranchTips,
  name: string,
  protect: string[],
  earlier?: string[],
): Promise<string[]> {
  for (const [branch, tip] of tips) {
    const isNew = isProtected({ protect }, branch) && !isProtected({ protect: earlier ?? [] }, branch);
    const gitlink = isNew && (await gitlinkInTree(gitDir, tip));
    const then = earlier ? ', then protect it' : ' in the source, then add it again';
    if (gitlink) throw submoduleRefusal(gitlink, `Remove the submodule from ${branch}${then}.`);
  }
  return protect
    .filter((branch) => !branch.includes('*') && !tips.has(branch))
    .map((branch) => `${branch} does not exist yet. Start it with: landgate branch create ${name} ${branch} COMMIT`);
}
