import type { Output } from '../../protocol/operations/operations.js';
import { projectsSeenBy } from '../authority/sight.js';
import { gateRunsIn } from '../gates/gate-history.js';
import { queueOf } from '../landing/landings.js';
import { protectedBranches } from '../landing/protected-branches.js';
import type { Instance } from '../settings/business.js';
import { outageOf } from '../settings/outages.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { openTasks } from '../tasks/open-tasks.js';
import { branchView } from './branch-view.js';
import { inboxOf } from './inbox.js';
import { mirrorView } from './mirror-view.js';

export function statusOf(broker: Broker, caller: Instance): Output<'show_status'> {
  const tasks = openTasks(broker);
  const projects = projectsSeenBy(broker.business, caller).map((project) => {
    const branches = protectedBranches(broker, projectNamed(broker, project));
    return {
      project,
      unavailable: outageOf(broker, project)?.message ?? null,
      branches: branches.map((branch) => branchView(broker, branch)),
      openTasks: tasks.filter((task) => task.project === project).length,
      queued: branches.flatMap(({ branch }) => queueOf(broker, project, branch)).length,
      gating: gateRunsIn(broker, project, 'running').length,
      mirror: mirrorView(broker, project) ?? null,
    };
  });
  const businessProblem = (!caller.projects && broker.businessProblem?.message) || null;
  return { projects, businessProblem, inbox: inboxOf(broker, caller).length };
}
