import { z } from 'zod';
import { action, name, text, time, tokenId, usingDecision } from '../fields.js';
import { moment } from '../moments.js';
import type { OperationGroup } from './operation.js';

const grants = { withinRole: z.array(action), crossRole: z.array(action) };
export const standing = {
  admin: z.boolean().describe('It is an administrator'),
  projects: z.array(z.string()).nullable().describe('The only projects that it sees; null for all'),
  owner: z.string().nullable(),
  accounts: z.array(z.string()).describe('Who a person is at each forge, as LOGIN@HOST'),
  left: z.boolean().describe('It is a person who has left, or an agent of one'),
};
const classification = z.enum(['within', 'cross', 'gated']);

export const tokenView = z.object({
  id: tokenId,
  instance: z.string(),
  label: z.string().nullable(),
  createdAt: time,
  createdBy: z.string().nullable().describe('For a token that an invitation gave: who made the invitation'),
  expiresAt: time.nullable(),
  lastUsedAt: time.nullable().describe('To within ten minutes'),
  revokedAt: time.nullable(),
  invitation: z.boolean().describe('It can only be exchanged for a token, once'),
  accessUntil: time.nullable().describe('For an invitation: when the token that it gives expires'),
  project: z.string().nullable().describe('For an attach key: the project whose coders it makes'),
  codersLeft: z.int().nullable().describe('For an attach key: how many more it may make'),
});

const checkout = z.string().min(1).max(4096).describe("The checkout's path, which labels the token");

export const teamOperations = {
  whoami: {
    description:
      'Your instance, role and grants. withinRole actions are done at once; crossRole ones need a decision from an arbiter. landHeld is true while you hold an approved, unspent merge decision.',
    access: 'read',
    projects: 'none',
    input: z.strictObject({}),
    output: z.object({ instance: z.string(), role: z.string(), ...grants, ...standing, landHeld: z.boolean() }),
  },
  list_roles: {
    description: 'Every role with its grants, tools and messaging lists. Name one role to get its contract too.',
    access: 'read',
    projects: 'none',
    input: z.strictObject({ role: name.optional() }),
    output: z.object({
      roles: z.array(
        z.object({
          name: z.string(),
          ...grants,
          tools: z.array(z.string()),
          network: z.string(),
          credentials: z.array(z.string()),
          messaging: z.object({ sendTo: z.array(z.string()), receiveFrom: z.array(z.string()) }).optional(),
          contract: z.string().optional(),
        }),
      ),
    }),
  },
  list_instances: {
    description: 'Every instance with its role and grants, the two arbiters, and the groups.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({}),
    output: z.object({
      instances: z.array(
        z.object({
          name: z.string(),
          role: z.string(),
          ...grants,
          ...standing,
          model: z.string().nullable(),
          builtin: z.boolean(),
          inUse: z.boolean().describe('It has a live token, is built in, or can be launched'),
        }),
      ),
      arbiters: z.object({ technical: z.string(), delivery: z.string() }),
      groups: z.record(z.string(), z.array(z.string())),
    }),
  },
  explain_action: {
    description: 'Whether an instance may do an action, the rule that decides, and where a raise would go.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ instance: name, action, target: z.string().max(1000).optional() }),
    output: z.object({
      instance: z.string(),
      action,
      classification,
      rule: z.string(),
      reason: z.string(),
      routes: z
        .array(
          z.object({
            domain: z.enum(['technical', 'delivery']),
            cited: z.boolean(),
            route: z.string().nullable().describe('null when the raise would be refused'),
            rule: z.string(),
            reason: z.string(),
          }),
        )
        .describe('Empty when no raise is needed, or none could be used'),
    }),
  },
  authorize: {
    description:
      'Ask whether you may do an action now. For deploy, spend, publish, external.contact, credential.use and data.delete it spends the decision, so it succeeds once: call it just before acting. For any other action it only checks.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({ action, target: z.string().min(1).max(1000), ...usingDecision }),
    output: z.object({ allowed: z.boolean(), classification, spent: z.boolean() }),
  },
  add_instance: {
    description: 'Add a named holder of a role. For an agent this is a hard wait, with target NAME:ROLE.',
    access: 'role.add',
    projects: 'none',
    input: z.strictObject({ name, role: name, ...usingDecision }),
    output: z.object({ name: z.string(), role: z.string() }),
  },
  revoke_instance: {
    description:
      'End every token and run of an instance, and of the agents that it owns. What it approved and has not landed or been used lapses. Its tasks, and the decisions that it raised, stay.',
    access: 'role.revoke',
    projects: 'none',
    input: z.strictObject({ instance: name, reason: text.optional(), ...usingDecision }),
    output: z.object({ instance: z.string(), tokens: z.array(tokenId) }),
  },
  set_model: {
    description: "Change the model that an instance's runs use.",
    access: 'organization.set',
    projects: 'none',
    input: z.strictObject({ instance: name, model: z.string().regex(/^\w[\w.:/@[\]-]{0,199}$/), ...usingDecision }),
    output: z.object({ instance: z.string(), model: z.string() }),
  },
  create_token: {
    description: 'Make a token for an instance. It is shown once; only its hash is stored.',
    access: 'people',
    projects: 'none',
    input: z.strictObject({
      instance: name,
      label: z.string().max(200).optional(),
      expires: moment.optional().describe('Default: never'),
    }),
    output: tokenView.extend({ token: z.string() }),
  },
  create_attach_key: {
    description:
      'Make a token that can only call attach_coder for one project, a limited number of times. If the key that you hold is live and not used up, the answer is that key.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({ project: name, checkout, held: z.string().max(200).optional() }),
    output: tokenView.extend({ token: z.string() }),
  },
  attach_coder: {
    description:
      "Make a new coder that you own, and its token. A person's attach key may stand in for their token. Without a name, the coder is named after the checkout's folder.",
    access: 'people',
    projects: 'named',
    input: z.strictObject({ project: name, checkout, name: name.optional() }),
    output: tokenView.extend({ token: z.string(), owner: z.string() }),
  },
  detach_checkout: {
    description:
      "End the token that makes this call, if it was made for that checkout and is an agent's or an attach key.",
    access: 'party',
    projects: 'none',
    input: z.strictObject({ checkout }),
    output: z.object({ ended: tokenId.nullable() }),
  },
  list_tokens: {
    description:
      'The ids and states of tokens and invitations, with who made each and when it was last used; never the tokens themselves.',
    access: 'people',
    projects: 'visible',
    input: z.strictObject({ instance: name.optional() }),
    output: z.object({ tokens: z.array(tokenView) }),
  },
  revoke_token: {
    description: 'End one token.',
    access: 'people',
    projects: 'none',
    input: z.strictObject({ id: tokenId }),
    output: tokenView,
  },
} satisfies OperationGroup;
