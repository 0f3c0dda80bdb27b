/** Hard waits that happen outside Landgate. `authorize` spends a decision for these alone. */
export const OUTSIDE_ACTIONS = [
  'deploy',
  'spend',
  'publish',
  'external.contact',
  'credential.use',
  'data.delete',
] as const;

/** The hard waits: no agent can be granted one, and a raise of one always goes to a person. */
export const GATED_ONLY = [...OUTSIDE_ACTIONS, 'prd.approve', 'role.add'] as const;

/** Task fields that only a pm or a person writes. */
export const WRITER_ACTIONS = ['task.create', 'task.close', 'task.reassign', 'task.priority.change'] as const;

export const MERGE = 'git.merge.protected';

/** Every action, with what it does and the form of the target that a decision for it names. */
export const ACTIONS = {
  'git.push.working': { does: 'Push to a working branch', target: 'PROJECT:BRANCH' },
  'git.push.tag': { does: 'Push a new tag', target: 'PROJECT:TAG' },
  'git.merge.protected': { does: 'Land a candidate on a protected branch', target: 'TASK' },
  'review.request': { does: 'Submit a branch for review', target: 'PROJECT:BRANCH' },
  'review.verdict': { does: 'Approve a candidate or ask for changes', target: 'CANDIDATE' },
  'task.create': { does: 'Open a task', target: 'PROJECT' },
  'task.close': { does: 'Close a task without landing it', target: 'TASK' },
  'task.reassign': { does: 'Give a task and its branch to another instance', target: 'TASK' },
  'task.priority.change': { does: 'Change the priority of a task, hold it or release it', target: 'TASK' },
  'task.scope.change': { does: 'Change the title or scope of a task', target: 'TASK' },
  'task.update.assigned': { does: 'Write the progress note of an assigned task', target: 'TASK' },
  'message.send': { does: 'Send a message', target: 'INSTANCE' },
  'role.launch': { does: "Start an instance's program", target: 'INSTANCE' },
  'role.end': { does: "End an instance's run", target: 'INSTANCE' },
  'role.revoke': { does: "End an instance's tokens and runs", target: 'INSTANCE' },
  'organization.set': { does: "Change an instance's model", target: 'INSTANCE' },
  'gate.report': { does: 'Report the result of a gate run', target: 'GATE-RUN' },
  deploy: { does: 'Deploy', target: 'any text' },
  spend: { does: 'Spend money', target: 'any text' },
  publish: { does: 'Publish', target: 'any text' },
  'external.contact': { does: 'Contact someone outside the business', target: 'any text' },
  'credential.use': { does: 'Use a credential', target: 'any text' },
  'data.delete': { does: 'Delete data', target: 'any text' },
  'prd.approve': { does: "Confirm a project's spec", target: 'PROJECT' },
  'role.add': { does: 'Add an instance', target: 'NAME:ROLE' },
} as const;

export type Action = keyof typeof ACTIONS;

export const ACTION_NAMES = Object.keys(ACTIONS) as [Action, ...Action[]];

export function isAmong(actions: readonly Action[], action: Action): boolean {
  return actions.includes(action);
}
