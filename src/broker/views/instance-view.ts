import type { Output } from '../../protocol/operations/operations.js';
import { maySee, shareAProject } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';

export function standingOf({
  admin,
  projects,
  left,
  settings,
}: Instance): Omit<Output<'set_instance'>, 'instance' | 'tokens' | 'madeForOthers'> {
  return { admin, projects: projects ?? null, owner: settings.owner ?? null, accounts: settings.accounts ?? [], left };
}

/** Those with whom the viewer has a project in common. */
export function listInstances(broker: Broker, viewer: Instance): Output<'list_instances'> {
  const { instances, arbiters, file } = broker.business;
  const known = [...instances.values()].filter((instance) => shareAProject(viewer, instance));
  const isKnown = (name: string): boolean => known.some((instance) => instance.name === name);
  const groups = Object.entries(file.groups ?? {})
    .map(([group, members]) => [group, members.filter(isKnown)] as const)
    .filter(([, members]) => !viewer.projects || members.length > 0);
  return {
    instances: known.map((instance) => {
      const { name, role, withinRole, crossRole, settings } = instance;
      const { model = null, builtin } = settings;
      const projects = instance.projects?.filter((project) => maySee(viewer, project)) ?? null;
      const inUse = isInUse(broker, instance);
      return { name, role: role.name, withinRole, crossRole, ...standingOf(instance), projects, model, builtin, inUse };
    }),
    arbiters,
    groups: Object.fromEntries(groups),
  };
}
