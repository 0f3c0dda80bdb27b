import type { LaunchSettings } from '../../protocol/settings/launch-settings.js';
import type { Role } from './roles.js';

/** The part of a business that launching depends on. */
interface Launching {
  file: { launch?: LaunchSettings };
  instances: Map<
    string,
    { person: boolean; role: Role; settings: { builtin: boolean; command?: unknown; project?: string } }
  >;
  projects: Map<string, unknown>;
}

/** The key of the business file and its problem, where the launch settings name something that cannot be run. */
export function launchProblem({ file: { launch }, instances, projects }: Launching): [string, string] | undefined {
  for (const name of launch?.instances ?? []) {
    const instance = instances.get(name);
    if (!instance) return ['launch.instances', `there is no instance ${name}`];
    if (instance.person) return ['launch.instances', `${name} is a person`];
    if (instance.settings.builtin) return ['launch.instances', `${name} is built in`];
    if (!instance.settings.command) return [`instances.${name}.command`, 'an instance in launch.instances needs one'];
    const { project } = instance.settings;
    if (project && !projects.has(project)) return [`instances.${name}.project`, `there is no project ${project}`];
    const missing = instance.role.credentials.find((wanted) => !Object.hasOwn(launch?.credentials ?? {}, wanted));
    if (missing) return ['launch.credentials', `the role ${instance.role.name} names ${missing}, which is not there`];
  }
  return undefined;
}
