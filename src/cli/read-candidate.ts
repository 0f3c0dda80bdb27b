import type { Request } from '../protocol/client.js';
import { type CandidateId, normalizeId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { TaskView } from '../protocol/views.js';
import { wholeOf } from './paging.js';
import { call } from './service.js';
import type { Diff } from './views/diff.js';

export function latestRound({ task, candidate }: TaskView): CandidateId {
  if (candidate) return candidate;
  throw new Refusal('not-found', `Nothing has been submitted for ${task}.`, { next: 'Wait for its author.' });
}

/** The fields that every page of one reading shares. A task is pinned to a round, so a new one cannot slip in. */
export async function pagesOf(id: string): Promise<{ candidate: string; pageBytes: number }> {
  const candidate = id.includes('/') ? normalizeId(id) : latestRound(await call('show_task', { task: id }));
  return { candidate, pageBytes: 4_000_000 };
}

export async function readDiff(request: Request<'read_diff'>): Promise<Diff> {
  const paged = { ...request, ...(await pagesOf(request.candidate)) };
  return wholeOf(['files', 'patch'], (cursor) => call('read_diff', { ...paged, cursor }));
}
