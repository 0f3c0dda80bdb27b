import { attachCoder, createAttachKey, detachCheckout } from '../../broker/authority/attach-keys.js';
import { presentInstance } from '../../broker/authority/audience.js';
import { authorize } from '../../broker/authority/authority.js';
import { explainAction } from '../../broker/authority/explain.js';
import { addInstance, revokeInstance, setModel } from '../../broker/authority/instances.js';
import { expiryFrom } from '../../broker/authority/token-expiry.js';
import { keepsTokensOf, requireTokenRights } from '../../broker/authority/token-rights.js';
import { createToken, listTokens, revokeKeepingAdministrator, tokenById } from '../../broker/authority/tokens.js';
import { holdsLanding } from '../../broker/decisions/live-decisions.js';
import type { Broker } from '../../broker/store/broker.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
import { listInstances, standingOf } from '../../broker/views/instance-view.js';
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
    return {
      instance: name,
      role: role.name,
      withinRole,
      crossRole,
      ...standingOf(caller()),
      landHeld: holdsLanding(broker, name),
    };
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
  list_instances: ({ broker, caller }) => listInstances(broker, caller()),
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
  create_token: ({ broker, caller }, { instance, label, expires }) => {
    requireTokenRights(broker.business, caller(), instance);
    const holder = presentInstance(broker.business, instance);
    const expiresAt = expires && expiryFrom('expires', expires);
    return thenAdvance(broker, () => createToken(broker, caller().name, holder, { label, expiresAt }));
  },
  create_attach_key: ({ broker, caller }, input) => createAttachKey(broker, caller(), input),
  attach_coder: async ({ socket, broker, caller, token }, input) => {
    const made = attachCoder(broker, caller(), token, input);
    await socket.refresh(made.owner);
    return made;
  },
  detach_checkout: ({ broker, caller, token }, { checkout }) =>
    thenAdvance(broker, () => detachCheckout(broker, caller(), token, checkout)),
  list_tokens: ({ broker, caller }, { instance }) => {
    const person = caller();
    return {
      tokens: listTokens(broker, instance).filter((token) => keepsTokensOf(broker.business, person, token.instance)),
    };
  },
  revoke_token: ({ broker, caller }, { id }) =>
    thenAdvance(broker, () => {
      requireTokenRights(broker.business, caller(), tokenById(broker, id).instance);
      revokeKeepingAdministrator(broker, caller().name, [id]);
      return tokenById(broker, id);
    }),
};
