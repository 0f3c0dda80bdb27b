import { z } from 'zod';
import { commitId, gateRunId, time } from '../fields.js';
import { instance, kind, onBranch, project, reason, words } from './event-kind.js';

const BRANCH = 'PROJECT:BRANCH';
const tip = commitId.nullable();
const tipResult = { ...onBranch, run: gateRunId, step: z.string().nullable() };

/** Projects, with their branches, tags and mirrors. */
export const projectEvents = {
  'project.added': kind('A project was added.', 'PROJECT', { from: z.string().optional() }),
  'project.removed': kind('A project was removed, and its name is free.', 'PROJECT', {
    keptAs: z.string().describe('The name that its tasks, landings and gate runs have from now on'),
    reason,
  }),
  'project.unavailable': kind("A project's repository is damaged, and it went out of service.", 'PROJECT', {
    message: words,
  }),
  'project.available': kind('A project came back into service.', 'PROJECT', {}),
  'hooks.restored': kind('Hooks had been changed, and were written again.', 'PROJECT', { hooks: z.array(z.string()) }),
  'spec.confirmed': kind("A version of the project's spec was confirmed.", 'PROJECT', { spec_commit: commitId }),
  'credential.changed': kind("A project's forge credential was set or removed.", 'PROJECT', {
    hosts: z.array(z.string()),
    app: z.string().nullable().optional().describe('The id of the GitHub App, if that was changed'),
    webhookSecret: z.boolean().optional().describe('Whether there is one, if that was changed'),
  }),
  'branch.adopted': kind('A branch became protected, and was taken as it was.', BRANCH, { ...onBranch, commit: tip }),
  'branch.created': kind('A person started a protected branch.', BRANCH, { ...onBranch, commit: tip }),
  'branch.drifted': kind('A protected branch was found away from its recorded tip.', BRANCH, {
    ...onBranch,
    recorded: tip,
    found: tip,
  }),
  'branch.reconciled': kind('A person ended drift.', BRANCH, {
    ...onBranch,
    choice: z.enum(['accept', 'restore']),
    commit: tip.describe('The tip from now on'),
    recorded: tip.optional().describe('With accept: the tip before'),
    found: tip.optional().describe('With restore: where the ref had been'),
    reason,
  }),
  'branch.paused': kind('Landing on a branch was stopped.', BRANCH, { ...onBranch, reason }),
  'branch.resumed': kind('Landing on a branch was started again.', BRANCH, { ...onBranch, reason }),
  'branch.red': kind('The tip failed the gate by itself.', BRANCH, tipResult),
  'branch.green': kind('A red tip passed the gate.', BRANCH, tipResult),
  'branch.transferred': kind('A working branch got another owner.', BRANCH, {
    ...onBranch,
    from: instance.optional(),
    to: instance,
  }),
  'branch.pruned': kind('A working branch was deleted, since its work had landed.', BRANCH, {
    ...onBranch,
    commit: commitId,
  }),
  'tag.removed': kind('A person removed a tag.', 'PROJECT:TAG', {
    project,
    tag: z.string(),
    object: z.string(),
    reason: words,
  }),
  'mirror.pushed': kind('A tip was pushed to the mirror.', BRANCH, { ...onBranch, commit: tip }),
  'mirror.tagged': kind('Tags were pushed to the mirror.', 'PROJECT', {
    count: z.int(),
    tags: z.array(z.string()).describe('The first 20'),
  }),
  'mirror.diverged': kind('The mirror has commits that never landed.', BRANCH, {
    ...onBranch,
    tip,
    upstream: tip,
    commits: z.int(),
  }),
  'mirror.failed': kind('The mirror began to fail.', 'PROJECT', { message: words }),
  'mirror.recovered': kind('The mirror works again.', 'PROJECT', { since: time }),
  'forge.failed': kind('Following the pull requests began to fail.', 'PROJECT', { message: words }),
  'forge.recovered': kind('The pull requests are followed again.', 'PROJECT', { since: time }),
};
