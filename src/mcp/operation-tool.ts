import { z } from 'zod';
import type { Call, OperationName } from '../protocol/client.js';
import type { Operation } from '../protocol/operations/operation.js';
import { jsonBytes } from '../protocol/pages.js';
import { PAGE_BYTES } from './long-answers.js';
import type { Fields, Tool } from './tool.js';

/** Codex ends a tool call at 60 seconds. */
const WAIT_SECONDS = 40;
/** The service's timer may fire a little early. */
const TIMER_SLACK_MS = 5;
/** More items than this seldom fit on a page. */
const PAGE_ITEMS = 50;
const LEAST = { pageBytes: 1000, limit: 1 };

/** These end or replace what they are aimed at, for good. Every other operation adds to the record. */
const DESTRUCTIVE: string[] = [
  'task_close',
  'revoke_decision',
  'revoke_instance',
  'end_run',
  'cancel_landing',
] satisfies OperationName[];

type Ask = (request: Fields) => Promise<Fields>;

const waitSeconds = z
  .number()
  .positive()
  .optional()
  .describe(`Wait no longer than this. A wait always ends after ${WAIT_SECONDS} seconds, with notYet`);
const notYet = z.string().optional().describe('Present when the wait ran out, which is no failure');

/** A value that is not a number stays as it is, for the service to refuse. */
function atMost(value: unknown, most: number): unknown {
  return typeof value === 'number' ? Math.min(value, most) : (value ?? most);
}

function bounded({ shape }: Operation['input'], input: Fields): Fields {
  return {
    ...input,
    ...('waitSeconds' in shape && { waitSeconds: atMost(input.waitSeconds, WAIT_SECONDS) }),
    ...('pageBytes' in shape && { pageBytes: atMost(input.pageBytes, PAGE_BYTES) }),
    ...('limit' in shape && { limit: atMost(input.limit, PAGE_ITEMS) }),
  };
}

function itemCount(answer: Fields): number {
  return Object.values(answer).find(Array.isArray)?.length ?? 0;
}

/** Asks for less until the answer fits, so that the service's own cursor stays right. */
async function smallerPage(ask: Ask, request: Fields, first: Fields): Promise<Fields> {
  const knob = 'pageBytes' in request ? 'pageBytes' : 'limit';
  if (!(knob in request)) return first;
  let answer = first;
  let size = knob === 'limit' ? itemCount(answer) : Number(request.pageBytes);
  while (jsonBytes(answer) > PAGE_BYTES && size > LEAST[knob]) {
    size = Math.max(Math.floor((0.9 * size * PAGE_BYTES) / jsonBytes(answer)), LEAST[knob]);
    answer = await ask({ ...request, [knob]: size, ...(request.wait === true && { wait: false }) });
  }
  return answer;
}

function howToWaitOn(name: string, repeatable: boolean, answer: Fields): string {
  if (repeatable) return `Call ${name} again to keep waiting.`;
  if ('landing' in answer) return 'The landing goes on. Follow it with show_landing and wait.';
  if (name === 'try_gate')
    return 'The run goes on. Follow it with show_gate_run and wait. With jobs, follow each of runs.';
  return `What ${name} started goes on. Do not start it again.`;
}

/** The tool for any operation, with waits and pages cut to what agents' clients take. */
export function operationTool(call: Call, name: string, operation: Operation): Tool {
  const { input, output, access, description } = operation;
  const waits = 'waitSeconds' in input.shape;
  const readOnly = access === 'read';
  const repeatable = readOnly || name === 'receive_messages';
  const { pageBytes: _fixed, ...shape } = input.shape;
  return {
    name,
    description,
    readOnly,
    destructive: DESTRUCTIVE.includes(name),
    input: z.strictObject({ ...shape, ...(waits && { waitSeconds }) }),
    output: waits ? output.safeExtend({ notYet }) : output,
    async run(fields, signal) {
      const ask: Ask = (request) => call(name as OperationName, request as never, { signal });
      const request = bounded(input, fields);
      const started = performance.now();
      const first = await ask(request);
      const waited = performance.now() - started + TIMER_SLACK_MS;
      const ranOut = request.wait === true && waited >= Number(request.waitSeconds) * 1000;
      const answer = repeatable ? await smallerPage(ask, request, first) : first;
      return ranOut ? { notYet: `Not yet. ${howToWaitOn(name, repeatable, answer)}`, ...answer } : answer;
    },
  };
}
