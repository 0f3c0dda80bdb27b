import { z } from 'zod';
import { cursor, idField, name, nextCursor, text, time, usingDecision, waiting } from '../fields.js';
import type { AgentRunId } from '../ids.js';
import type { OperationGroup } from './operation.js';

const agentRunId = idField<AgentRunId>(/^[Rr]-\d+$/, 'R-1');

export const agentRunView = z.object({
  run: agentRunId,
  instance: z.string(),
  project: z.string().nullable().describe('In whose workspace it started'),
  state: z
    .enum(['running', 'done', 'failed', 'ended', 'timeout', 'interrupted'])
    .describe('done: it exited with 0. ended: someone ended it. interrupted: the service stopped'),
  launchedBy: z.string().describe("An instance, or 'landgate' when a message woke it"),
  model: z.string().nullable(),
  exitCode: z.int().nullable(),
  reason: z.string().nullable().describe('Why it is over, unless it is done'),
  startedAt: time,
  endedAt: time.nullable().describe('When the last of its processes was gone'),
});

export type AgentRunView = z.output<typeof agentRunView>;

const switches = {
  launching: z.boolean().describe('False while a person has switched all launching off'),
  launchable: z
    .array(z.object({ instance: z.string(), wake: z.boolean(), on: z.boolean().describe('Its own switch') }))
    .describe('The instances in launch.instances'),
};

export const agentRunOperations = {
  launch: {
    description:
      "Start an instance's program, which then reads its messages: send it one first to say what you want. The answer comes at once; if the program fails, you get a BLOCK message.",
    access: 'role.launch',
    projects: 'named',
    input: z.strictObject({
      instance: name,
      project: name.optional().describe("Default: the instance's own, that of its oldest message, or the only one"),
      ...usingDecision,
    }),
    output: agentRunView,
  },
  end_run: {
    description:
      "End a run's token and kill its processes. Give the run, or its instance. Its decisions and tasks stay. You cannot end your own run or an assistant's.",
    access: 'role.end',
    projects: 'named',
    input: z.strictObject({
      run: agentRunId.optional(),
      instance: name.optional(),
      reason: text.optional(),
      ...usingDecision,
    }),
    output: agentRunView,
  },
  list_runs: {
    description: "Launches of agents' programs, newest first, and which instances can be launched.",
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      instance: name.optional(),
      state: agentRunView.shape.state.optional(),
      limit: z.int().min(1).max(1000).default(100),
      cursor,
    }),
    output: z.object({ runs: z.array(agentRunView), cursor: nextCursor, ...switches }),
  },
  show_run: {
    description: "One launch of an agent's program. With wait, the answer comes once it is over.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({ run: agentRunId, ...waiting }),
    output: agentRunView,
  },
  read_run_log: {
    description:
      'A page of what a run printed. The cursor is null only at the end of a run that is over; to follow a live one, pass it back with wait.',
    access: 'people',
    projects: 'named',
    input: z.strictObject({
      run: agentRunId,
      cursor,
      pageBytes: z.int().min(1000).max(4_000_000).default(64_000),
      ...waiting,
    }),
    output: z.object({ run: agentRunId, state: agentRunView.shape.state, text: z.string(), cursor: nextCursor }),
  },
  set_launching: {
    description: 'Switch launching and waking on or off, for one instance or for all. Runs under way go on.',
    access: 'people',
    projects: 'visible',
    input: z.strictObject({ on: z.boolean(), instance: name.optional() }),
    output: z.object(switches),
  },
} satisfies OperationGroup;
