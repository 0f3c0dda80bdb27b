import type { VNode } from 'preact';
import type { TaskView } from '../../protocol/views.js';
import { DiffView } from '../diff/diff-view.js';
import { Banner, Select } from '../parts/layout.js';
import { go, href, hrefOf, route } from '../route.js';

export function NewerRound({ task, candidate }: { task: TaskView; candidate: string }): VNode | null {
  if (!task.candidate || task.candidate === candidate) return null;
  const read = (
    <>
      <a class="button" href={href(`tasks/${task.candidate}`, { since: candidate })}>
        See what changed
      </a>
      <a class="button" href={hrefOf(task.candidate)}>
        Read {task.candidate}
      </a>
    </>
  );
  return (
    <Banner tone="warn" title={`${task.task} has a newer round`} actions={read}>
      <p>This page shows {candidate}, which can no longer be approved.</p>
    </Banner>
  );
}

/** The diff of one round: all that would land, or what its author changed after an earlier round. */
export function RoundDiff({ task, candidate }: { task: TaskView; candidate: string }): VNode {
  const { page, rest, query } = route.use();
  const rounds = task.rounds.map((round): string => round.candidate);
  const earlier = rounds.slice(0, Math.max(0, rounds.indexOf(candidate)));
  const since = earlier.find((round) => round === query.get('since')?.toUpperCase());
  const options = earlier.map((round): [string, string] => [round, `Changes since ${round}`]);
  const pick = (round: string): void => go(href(`${page}/${rest}`, { since: round }));
  return (
    <DiffView
      key={`${candidate} ${since}`}
      source={{ candidate, since }}
      controls={
        earlier.length > 0 && (
          <Select label="Show" value={since ?? ''} options={[['', 'The whole change'], ...options]} onPick={pick} />
        )
      }
    />
  );
}
