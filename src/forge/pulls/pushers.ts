import { identify, type Visitor } from '../../broker/forge/accounts.js';
import { type Bringers, isLandedRound } from '../../broker/forge/pull-requests.js';
import type { CommitId } from '../../protocol/ids.js';
import { ForgeRefusal } from '../api/ask-forge.js';
import type { Pull, Push } from '../api/forge-api.js';
import { TooManyPages } from '../api/forge-connection.js';
import type { Pass } from './pass.js';

export interface Pushes {
  /** Newest first, from the head's own. */
  pushes: Push[];
  /** Whether that is all of them. `unlisted`: the forge does not list the head's push, at least not yet. */
  extent: 'all' | 'some' | 'unlisted';
}

/** The pushes since `before` was the head, or since work last landed from the branch, or else since it was made. */
export async function pushesOf(
  { forge, repository }: Pass,
  { source, head }: Pull,
  before: CommitId | null,
): Promise<Pushes> {
  const pushes: Push[] = [];
  const ending = (extent: Pushes['extent']): Pushes => ({ pushes, extent: pushes.length > 0 ? extent : 'unlisted' });
  const isAccountedFor = (commit: string): boolean =>
    commit === before || isLandedRound(repository.broker, repository.project, commit);
  if (!source) return { pushes, extent: 'some' };
  try {
    for await (const push of forge.pushesTo(source)) {
      if (pushes.length === 0 && push.commit !== head) continue;
      if (pushes.length > 0 && isAccountedFor(push.commit)) break;
      pushes.push(push);
    }
    return ending('all');
  } catch (error) {
    if (error instanceof TooManyPages) return ending('some');
    // A fork may be closed to Landgate's account.
    if (error instanceof ForgeRefusal && !error.isOutage) return { pushes, extent: 'some' };
    throw error;
  }
}

export function bringersOf(
  { repository: { broker, project } }: Pass,
  author: Visitor,
  { pushes, extent }: Pushes,
): Bringers {
  const all = [author, ...pushes.map(({ by }) => by)].map((visitor) => identify(broker, project, visitor));
  const names = [...new Set(all.map(({ name }) => name))];
  const people = names.filter((name) => broker.business.instances.has(name));
  return { names, people, known: extent === 'all' && all.every(({ known }) => known) };
}
