import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { type Action, MERGE } from '../protocol/actions.js';
import type { OperationName } from '../protocol/client.js';
import { operations } from '../protocol/operations/operations.js';
import { Refusal } from '../protocol/refusal.js';
import { MORE_TOOLS } from './more-tools.js';
import { isGranted } from './offers.js';
import type { Profile } from './profile.js';
import { listedBriefly, type Tool } from './tool.js';

const MOST_TOOLS = 15;
/** Of the JSON of the whole list. */
const MOST_CHARACTERS = 12_000;

/** Every role's. */
const BASICS = [MORE_TOOLS, 'read_more', 'receive_messages', 'show_inbox', 'show_task', 'send_message'];

/** For each grant, the tools that its work takes: those it cannot do without, then those that help. */
const DUTIES: Partial<Record<Action, { needs: string[]; helps: string[] }>> = {
  'review.request': {
    needs: ['submit_work', 'sync_work', 'start_task', 'restack', 'read_gate_log'],
    helps: ['answer_thread', 'retry_landing', 'read_spec'],
  },
  'review.verdict': {
    needs: ['give_verdict', 'read_diff', 'read_file'],
    helps: ['fetch_review', 'search_files', 'answer_thread', 'list_files', 'list_commits', 'read_spec'],
  },
  [MERGE]: {
    needs: ['raise_decision', 'land_work', 'read_spec'],
    helps: ['show_landing', 'show_decision', 'read_trail'],
  },
  'task.create': { needs: ['task_create', 'list_tasks', 'list_instances'], helps: ['read_spec', 'show_queue'] },
  'role.launch': { needs: ['launch', 'list_instances'], helps: ['list_runs', 'list_tasks'] },
  'gate.report': { needs: ['report_gate', 'show_gate_run'], helps: [] },
};
const ARBITER = { needs: ['resolve_decision', 'show_decision', 'read_diff'], helps: ['read_spec', 'pass_decision'] };
/** For a role whose grants give it no duty, and whose work is to read and report. */
const READER = {
  needs: [],
  helps: ['read_spec', 'list_tasks', 'list_decisions', 'show_decision', 'show_queue', 'read_trail'],
};

/** submit_work does the work of the first two for a caller with a checkout. */
const RARE = ['request_review', 'submit_upstream', 'revert_task', 'backport_task', 'propose_merge'];

/** The names of the tools that a caller needs day to day, the most needed first. */
function wanted(profile: Profile): Set<string> {
  const granted = Object.entries(DUTIES).flatMap(([action, duty]) =>
    isGranted(profile, action as Action) ? duty : [],
  );
  const held = [...granted, ...(profile.isArbiter ? [ARBITER] : [])];
  const duties = held.length > 0 ? held : [READER];
  const own = Object.keys(operations).filter(
    (name) => profile.withinRole.includes(operations[name as OperationName].access as Action) && !RARE.includes(name),
  );
  return new Set([...BASICS, ...duties.flatMap(({ needs }) => needs), ...own, ...duties.flatMap(({ helps }) => helps)]);
}

/** A tool without the fields that only a raise fills, and without `force`, which alone would make it destructive. */
function everyday(tool: Tool): Tool {
  const isRare = ([name, field]: [string, z.ZodType]): boolean =>
    name === 'force' || (['decision', 'pushDecision'].includes(name) && field.safeParse(undefined).success);
  const next = `Call ${tool.name} through ${MORE_TOOLS}.`;
  const fields = Object.entries<z.ZodType>(tool.input.shape);
  // A tool whose description tells the caller to pass a decision keeps that field.
  const kept = fields.filter(
    (field) => !isRare(field) || (field[0] === 'decision' && /decision/.test(tool.description)),
  );
  return {
    ...tool,
    input: z.strictObject(Object.fromEntries(kept)),
    async run(input, signal) {
      if (input.force) throw new Refusal('invalid-request', `Here ${tool.name} takes no force.`, { next });
      return tool.run(input, signal);
    },
  };
}

/** As many of the wanted tools as fit. `offered` holds more_tools, through which the others stay in reach. */
export function coreTools(profile: Profile, offered: Tool[]): Tool[] {
  const core: Tool[] = [];
  const listing: ListedTool[] = [];
  for (const name of wanted(profile)) {
    const found = offered.find((tool) => tool.name === name);
    if (!found || core.length === MOST_TOOLS) continue;
    const tool = everyday(found);
    const entry = listedBriefly(tool);
    if (JSON.stringify({ tools: [...listing, entry] }).length > MOST_CHARACTERS) continue;
    core.push(tool);
    listing.push(entry);
  }
  return core;
}
