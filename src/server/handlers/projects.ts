import { instanceIn } from '../../broker/authority/audience.js';
import { projectsSeenBy } from '../../broker/authority/sight.js';
import { confirmSpec } from '../../broker/decisions/spec.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { transferBranch } from '../../broker/tasks/working-branches.js';
import { branchView } from '../../broker/views/branch-view.js';
import { checkForges } from '../../forge/check-forges.js';
import { setForge } from '../../forge/set-forge.js';
import { remoteOf } from '../../git-socket/git-socket.js';
import { endDrift, startBranch } from '../../git-socket/landing/under-lock.js';
import { addProject } from '../../git-socket/projects/add-project.js';
import { readSpec } from '../../git-socket/projects/read-spec.js';
import { removeProject } from '../../git-socket/projects/remove-project.js';
import { setProject } from '../../git-socket/projects/set-project.js';
import { suggestAtTip } from '../../git-socket/projects/suggest-at-tip.js';
import { listTags, removeTag } from '../../git-socket/repository/tags.js';
import { readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { projectOperations } from '../../protocol/operations/projects.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { checkRunners } from '../../runners/readiness.js';
import { checkHealth } from '../../upkeep/health/health.js';
import { unmatchedPatterns } from '../../upkeep/health/unmatched-patterns.js';
import type { Context, Handlers } from '../context.js';

function projectView({ broker, url }: Context, name: string): Output<'list_projects'>['projects'][number] {
  const project = projectNamed(broker, name);
  const { defaultBranch, protect, strategy, gate } = project;
  const branches = protectedBranches(broker, project).map((branch) => branchView(broker, branch));
  const steps = gate.steps.map((step) => step.name);
  return {
    name,
    remote: remoteOf(url, name),
    defaultBranch,
    protect,
    strategy,
    sandbox: gate.sandbox,
    steps,
    lfsUrl: project.lfsUrl ?? null,
    branches,
  };
}

export const projectHandlers: Handlers<keyof typeof projectOperations> = {
  add_project: async (context, input) => {
    const warnings = await addProject(context.socket, context.caller().name, input);
    return { ...projectView(context, input.name), warnings };
  },
  set_project: async (context, input) => {
    const { socket, mirrors, caller } = context;
    const { project, credential } = input;
    const outcome = await setProject(socket, caller, input);
    await setForge(socket, mirrors, caller().name, { project, credential });
    return { ...projectView(context, project), ...outcome };
  },
  remove_project: ({ socket, mirrors, caller }, input) =>
    removeProject(socket, caller, input, () => mirrors.forget(input.project)),
  list_projects: async (context) => {
    await context.socket.patrol();
    return {
      projects: projectsSeenBy(context.broker.business, context.caller()).map((name) => projectView(context, name)),
    };
  },
  create_branch: async ({ socket, broker, caller }, input) =>
    branchView(broker, await startBranch(socket.repository(input.project), caller().name, input)),
  transfer_branch: ({ socket, broker, caller }, { project, branch, to }) => {
    const repository = socket.repository(project);
    return repository.withLock(async (lock) => {
      if (isProtected(projectNamed(broker, project), branch))
        throw new Refusal('protected-branch', `${branch} is protected, and has no owner.`);
      if (!(await readRef(repository.gitDir, branchRef(branch)))) notFound(`branch in ${project} named`, branch);
      transferBranch(lock, caller().name, branch, instanceIn(broker.business, to, project).name);
      return { project, branch, owner: to };
    });
  },
  reconcile: async ({ socket, broker, caller }, input) => {
    const { branch, spent } = await endDrift(socket.repository(input.project), caller().name, input);
    return { ...branchView(broker, branch), spent };
  },
  list_tags: ({ socket }, { project }) => listTags(socket.repository(project)),
  remove_tag: ({ socket, caller }, input) => removeTag(socket.repository(input.project), caller, input),
  suggest_jobs: ({ socket }, { project, branch }) => suggestAtTip(socket.repository(project), branch),
  read_spec: ({ socket }, { project }) => readSpec(socket.repository(project)),
  confirm_spec: async ({ socket, broker, caller }, input) => {
    const spec = await readSpec(socket.repository(input.project));
    return confirmSpec(broker, caller(), input, spec);
  },
  check_health: async ({ socket, broker, signal }) => {
    const unmatched = await unmatchedPatterns(broker.home, broker.business);
    const patterns = unmatched.map((detail) => ({ name: 'path patterns', state: 'warning' as const, detail }));
    return checkHealth(socket, [...checkRunners(socket), ...(await checkForges(socket, signal)), ...patterns]);
  },
};
