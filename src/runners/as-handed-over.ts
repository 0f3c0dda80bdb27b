import { branchOf } from '../broker/landing/branches.js';
import type { Broker } from '../broker/store/broker.js';
import type { GateJob } from '../gate/gate-job.js';
import { stagedCommit } from '../git/forge/staged-commit.js';
import { writeInputsCommit } from '../git/inputs-commit.js';
import { runsOutside } from '../protocol/settings/runner-settings.js';

/**
 * The run with the commit that an outside CI gets, and reports on. It checks out all that it is given, so for a job that
 * is a commit of the inputs.
 */
export async function asHandedOver(broker: Broker, job: GateJob): Promise<GateJob> {
  const { gitDir, gate, run, project, branch } = job;
  if (!runsOutside(gate)) return job;
  let commit = job.job ? await writeInputsCommit(gitDir, job.commit, job.job) : job.commit;
  if (gate.runner?.kind === 'staging') {
    const tip = branchOf(broker, project, branch).tip ?? commit;
    commit = await stagedCommit(gitDir, { commit, tip, message: `Gate run ${run}\n`, unique: !!gate.runner.checks });
  }
  return job.job ? { ...job, commit, base: commit, task: null } : { ...job, commit };
}
