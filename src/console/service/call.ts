import { SESSION_KEY_HEADER } from '../../protocol/console-session.js';
import type { OperationName, Output, Request } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { SavedStore } from '../store.js';

/** Null when this browser is signed out. */
export const sessionKey = new SavedStore<string | null>('session-key', null);
/** Why the service ended this browser's last session, if it did. */
export const endedBecause = new SavedStore<string | null>('ended-because', null);

export async function post<Answer>(path: string, input: unknown, signal?: AbortSignal): Promise<Answer> {
  const headers = { 'content-type': 'application/json', [SESSION_KEY_HEADER]: sessionKey.value ?? '' };
  const { response, answer } = await fetch(path, { method: 'POST', headers, body: JSON.stringify(input), signal })
    .then(async (response) => ({ response, answer: await response.json() }))
    .catch((cause) => {
      throw new Error('The service did not answer. Check that landgate serve is running.', { cause });
    });
  if (response.ok) return answer;
  throw response.status < 500 ? Refusal.from(answer.error) : new Error(answer.error?.message ?? 'The service failed.');
}

export async function call<Name extends OperationName>(
  operation: Name,
  input: Request<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const key = sessionKey.value;
  try {
    return await post(`v1/${operation}`, input, signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 401 && key && sessionKey.value === key) {
      endedBecause.set(error.message);
      sessionKey.set(null);
    }
    // Whoever fills in a form knows no operation by its name.
    error.message = error.message.replace(new RegExp(`^${operation}: (.)`), (_, first: string) => first.toUpperCase());
    throw error;
  }
}
