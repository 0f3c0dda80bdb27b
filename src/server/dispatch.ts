import { requireAdministrator, requirePerson } from '../broker/authority/classify.js';
import type { Instance } from '../broker/settings/business.js';
import { type Attempt, recordRefusal, UNKNOWN_CALLER } from '../broker/store/refusal-record.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { diskFull } from '../git-socket/repository/disk-full.js';
import { ACTIONS } from '../protocol/actions.js';
import { normalizeId } from '../protocol/ids.js';
import type { Operation } from '../protocol/operations/operation.js';
import { type OperationName, operations } from '../protocol/operations/operations.js';
import { parseInput } from '../protocol/parse-input.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import type { Context } from './context.js';
import { handlers } from './handlers.js';
import { projectOf, requireSight } from './named-in.js';

/** The fields of an input that say what it is about, the most telling first. */
const SUBJECT_FIELDS = [
  'candidate',
  'task',
  'thread',
  'landing',
  'target',
  'decision',
  'run',
  'project',
  'instance',
] as const;
const RECORDED_LENGTH = 200;

function attemptOf(name: string, body: unknown): { subject: string | null; fields: Attempt } {
  const input = Object(body) as Record<string, unknown>;
  const access = Object.hasOwn(operations, name) ? operations[name as OperationName].access : '';
  const fields: Attempt = { operation: name.slice(0, RECORDED_LENGTH) };
  if (access in ACTIONS) fields.action = access;
  for (const field of ['action', ...SUBJECT_FIELDS] as const) {
    const value = input[field];
    if (typeof value === 'string') fields[field] = normalizeId(value.slice(0, RECORDED_LENGTH));
  }
  return { subject: SUBJECT_FIELDS.map((field) => fields[field]).find(Boolean) ?? null, fields };
}

/** Puts a refused attempt in the trail. If the disk cannot take it, the caller must still hear the refusal. */
export function noteRefusal(
  { broker, log }: GitSocket,
  actor: string | undefined,
  refusal: Refusal,
  name: string,
  body?: unknown,
): void {
  const { subject, fields } = attemptOf(name, actor ? body : undefined);
  const holder = typeof refusal.fields.instance === 'string' ? refusal.fields.instance : UNKNOWN_CALLER;
  try {
    recordRefusal(broker, actor ?? holder, subject, refusal, fields);
  } catch (error) {
    log.error({ err: error, code: refusal.code }, 'a refusal could not be recorded');
  }
}

function requireAccess(caller: Instance, name: string, { access, adminOnly, projects }: Operation): void {
  if (access === 'people') requirePerson(caller, name);
  if (adminOnly) requireAdministrator(caller, name);
  if (projects === 'all' && caller.projects)
    throw new Refusal('admin-only', `${name} concerns every project, and ${caller.name} sees only some.`);
}

/** What is wrong with the business file may lie in any project's settings. */
function asToldTo({ broker }: Context, actor: string | undefined, refusal: Refusal): Refusal {
  if (refusal.code !== 'invalid-business' || !broker.business.instances.get(actor ?? '')?.projects) return refusal;
  return new Refusal('invalid-business', 'business.json has a fault, or would have one after this change.', {
    next: 'Ask an administrator.',
  });
}

/** Performs one operation for one caller, by whatever way it came. Every refusal passes through here into the trail. */
export async function dispatch(given: Context, name: string, body: unknown): Promise<unknown> {
  let actor: string | undefined;
  try {
    await given.socket.refresh();
    actor = given.caller().name;
    if (!Object.hasOwn(operations, name)) notFound('operation', name);
    const operation: Operation = operations[name as OperationName];
    requireAccess(given.caller(), name, operation);
    const handler = handlers[name as OperationName] as (context: Context, input: unknown) => unknown;
    const input = parseInput(operation.input, body ?? {}, name);
    const caller = (): Instance => {
      const instance = given.caller();
      requireAccess(instance, name, operation);
      requireSight(given.broker, instance, input);
      return instance;
    };
    const context = { ...given, caller };
    caller();
    const project = projectOf(context.broker, input);
    if (project === undefined) return await handler(context, input);
    await context.socket.catchUp(project);
    // That can be a long wait, and some handlers never ask who is calling.
    caller();
    try {
      return await handler(context, input);
    } catch (error) {
      throw await context.socket.diagnose(project, error);
    }
  } catch (error) {
    const refusal = error instanceof Refusal ? asToldTo(given, actor, error) : diskFull(error);
    if (!refusal) throw error;
    noteRefusal(given.socket, actor, refusal, name, body);
    throw refusal;
  }
}
