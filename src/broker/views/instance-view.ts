import type { Output } from '../../protocol/operations/operations.js';
import { maySee, shareAProject } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';

/** Those with whom the viewer has a project in common. */
export function listInstances(broker: Broker, viewer: Instance): Output<'list_instances'> {
  const { instances, arbiters } = broker.business;
  const known = [...instances.values()].filter((instance) => shareAProject(viewer, instance));
  return {
    instances: known.map((instance) => {
      const { name, role, withinRole, crossRole, admin, settings } = instance;
      const { owner = null, model = null, builtin } = settings;
      const projects = instance.projects?.filter((project) => maySee(viewer, project)) ?? null;
      const inUse = isInUse(broker, instance);
      return { name, role: role.name, withinRole, crossRole, admin, projects, owner, model, builtin, inUse };
    }),
    arbiters,
  };
}
