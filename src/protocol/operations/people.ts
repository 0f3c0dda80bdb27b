import { z } from 'zod';
import { account, candidateId, name, taskId, text, time, tokenId } from '../fields.js';
import { moment } from '../moments.js';
import type { OperationGroup } from './operation.js';
import { standing, tokenView } from './team.js';

const lifetimes = {
  expires: moment.default('7d').describe('When the link stops working'),
  accessUntil: moment.optional().describe('When the token that it gives expires. Default: never'),
};
const invitationView = z.object({ id: tokenId, instance: z.string(), url: z.string(), expiresAt: time });
const projects = z.array(name).max(1000);

export const peopleOperations = {
  invite_person: {
    description: 'Add a person, as a member unless admin is true, and make the link by which they join. It works once.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({
      name,
      admin: z.boolean().default(false),
      projects: projects.optional().describe('The only projects that they will see'),
      ...lifetimes,
    }),
    output: invitationView,
  },
  create_invitation: {
    description:
      'Make a new link for a person who is already here: you, by default. Their earlier unused link stops working.',
    access: 'people',
    projects: 'none',
    input: z.strictObject({ instance: name.optional(), ...lifetimes }),
    output: invitationView,
  },
  accept_invitation: {
    description: "Exchange the invitation that stands in for this call's token for a token of your own, once.",
    access: 'people',
    projects: 'none',
    input: z.strictObject({ label: z.string().max(200).optional() }),
    output: tokenView.extend({ token: z.string() }),
  },
  remove_person: {
    description:
      'A person leaves. Their tokens, sessions, keys, invitations and agents end, their rules and unlanded approvals lapse, and their open tasks and those of their agents are handed on. It is safe to repeat.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({
      instance: name,
      to: name.optional().describe('Who gets the tasks. Default: you'),
      reason: text.optional(),
    }),
    output: z.object({
      instance: z.string(),
      agents: z.array(z.string()),
      tokens: z.array(tokenId).describe('Those that were ended'),
      madeForOthers: z.array(tokenView).describe('Live tokens that the person made, and so may have a copy of'),
      to: z.string(),
      tasks: z.array(taskId).describe('Those that were handed on'),
      tasksLeft: z.array(z.object({ task: taskId, message: z.string() })).describe('Those that could not be, and why'),
      reviews: z.array(candidateId).describe('The rounds that waited for their review, and now go to others'),
      objections: z.array(taskId).describe('The tasks on which their request for changes stands until it is dismissed'),
    }),
  },
  set_instance: {
    description:
      'Make a person an administrator or a member, say who they are at a forge, choose the projects that an instance sees, or give an agent an owner. What you leave out stays.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({
      instance: name,
      admin: z.boolean().optional().describe("true also takes away all of the person's limits"),
      projects: projects.nullable().optional().describe('The only projects that it sees; null for all'),
      owner: name.nullable().optional().describe('null for none'),
      accounts: z.array(account).max(20).optional().describe('All of their accounts at forges, as LOGIN@HOST'),
      back: z.literal(true).optional().describe('The person had left, and is back'),
    }),
    output: z.object({
      instance: z.string(),
      ...standing,
      tokens: z.array(tokenId).describe('Those that were ended, because a member made them who owns the agent no more'),
      madeForOthers: z
        .array(tokenView)
        .describe('If an administrator became a member: live tokens that they made, and now could not'),
    }),
  },
  set_group: {
    description: 'Make a group, replace its members, or remove it.',
    access: 'people',
    adminOnly: true,
    projects: 'all',
    input: z.strictObject({ group: name, members: z.array(name).max(1000).nullable().describe('null removes it') }),
    output: z.object({ group: z.string(), members: z.array(z.string()).nullable() }),
  },
} satisfies OperationGroup;
