import type { VNode } from 'preact';
import { combinedIn, describeCombined, describeJoin } from '../../protocol/merge-wording.js';
import type { TaskView } from '../../protocol/views.js';
import { Banner } from '../parts/layout.js';

/** What a round's diff does not show of its merge. */
export function MergeNotes({ task, candidate }: { task: TaskView; candidate: string }): VNode {
  const joins = task.rounds.find((round) => round.candidate === candidate)?.joins ?? [];
  const combined = combinedIn(task);
  return (
    <>
      {joins.map((join) => (
        <Banner tone={join.discardedCount > 0 ? 'bad' : 'plain'} title="Merges a protected branch">
          <p>{describeJoin(join)}</p>
        </Banner>
      ))}
      {combined.length > 0 && (
        <Banner tone="plain" title="Combined with the tip by the project's merge rules">
          <p>{describeCombined(combined)}</p>
        </Banner>
      )}
    </>
  );
}
