import { attachCoder, createAttachKey, detachCheckout } from '../../broker/authority/attach-keys.js';
import { authorize } from '../../broker/authority/authority.js';
import { explainAction } from '../../broker/authority/explain.js';
import { addInstance, revokeInstance, setModel } from '../../broker/authority/instances.js';
import {
  createToken,
  isInUse,
  listTokens,
  requirePersonRemains,
  revokeToken,
  tokenById,
} from '../../broker/authority/tokens.js';
import { checkMayCreateToken, checkMayRevokeToken } from '../../broker/authority/token-rights.js';
import { holdsLanding } from '../../broker/decisions/decisions.js';
import { instanceNamed } from '../../broker/settings/business.js';
import type { Broker } from '../../broker/store/broker.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
import { voidLapsed } from '../../git-socket/landing/void-lapsed.js';
import type { teamOperations } from '../../protocol/operations/team.js';
import { notFound } from '../../protocol/refusal.js';
import type { Handlers } from '../context.js';

/** A token puts an instance in use or out of it, which changes who is asked to review and to land. */
function thenAdvance<Result>(broker: Broker, change: () => Result): Result {
  return broker.atomically(() => {
    const result = change();
    advanceOpenTasks(broker);
    return result;
  });
}

export const teamHandlers: Handlers<keyof typeof teamOperations> = {
  whoami: ({ broker, caller }) => {
    const { name, role, withinRole, crossRole } = caller();
    return { instance: name, role: role.name, withinRole, crossRole, landHeld: holdsLanding(broker, name) };
  },
  list_roles: ({ broker: { business } }, { role: named }) => {
    const roles = named ? [business.roles.get(named) ?? notFound('role', named)] : [...business.roles.values()];
    return {
      roles: roles.map(({ name, withinRole, crossRole, tools, network, credentials, messaging, contract }) => ({
        name,
        withinRole,
        crossRole,
        tools,
        network,
        credentials,
        messaging,
        contract: named && contract,
      })),
    };
  },
  list_instances: ({ broker }) => ({
    instances: [...broker.business.instances.values()].map((instance) => {
      const { name, role, withinRole, crossRole, settings } = instance;
      const { owner = null, model = null, builtin } = settings;
      return { name, role: role.name, withinRole, crossRole, owner, model, builtin, inUse: isInUse(broker, instance) };
    }),
    arbiters: broker.business.arbiters,
  }),
  explain_action: ({ broker }, input) => explainAction(broker, input),
  authorize: ({ broker, caller }, input) => authorize(broker, caller(), input),
  add_instance: async ({ socket, broker, caller }, input) => {
    addInstance(broker, caller(), input);
    await socket.refresh(caller().name);
    return { name: input.name, role: input.role };
  },
  set_model: async ({ socket, broker, caller }, input) => {
    setModel(broker, caller(), input);
    await socket.refresh(caller().name);
    return { instance: input.instance, model: input.model };
  },
  revoke_instance: async ({ socket, broker, caller }, input) => {
    const revoked = thenAdvance(broker, () => revokeInstance(broker, caller(), input));
    // The revocation stands whatever a project's lock does. The patrol finishes what fails here.
    await Promise.allSettled(socket.repositories().map(voidLapsed));
    return revoked;
  },
  create_token: ({ broker, caller }, { instance, label }) => {
    const holder = instanceNamed(broker.business, instance);
    checkMayCreateToken(caller(), holder);
    return thenAdvance(broker, () => createToken(broker, caller().name, holder, label));
  },
  create_attach_key: ({ broker, caller }, input) => createAttachKey(broker, caller(), input),
  attach_coder: async ({ socket, broker, caller, token }, input) => {
    const made = attachCoder(broker, caller(), token, input);
    await socket.refresh(made.owner);
    return made;
  },
  detach_checkout: ({ broker, caller, token }, { checkout }) =>
    thenAdvance(broker, () => detachCheckout(broker, caller(), token, checkout)),
  list_tokens: ({ broker }, { instance }) => ({ tokens: listTokens(broker, instance) }),
  revoke_token: ({ broker, caller }, { id }) =>
    thenAdvance(broker, () => {
      checkMayRevokeToken(caller(), broker.business.instances.get(tokenById(broker, id).instance));
      const revoked = revokeToken(broker, caller().name, id);
      requirePersonRemains(broker);
      return revoked;
    }),
};
