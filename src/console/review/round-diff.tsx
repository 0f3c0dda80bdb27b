import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskView } from '../../protocol/views.js';
import { DiffView } from '../diff/diff-view.js';
import { Banner, Select } from '../parts/layout.js';
import { hrefOf } from '../route.js';

export function NewerRound({ task, candidate }: { task: TaskView; candidate: string }): VNode | null {
  if (!task.candidate || task.candidate === candidate) return null;
  const read = (
    <a class="button" href={hrefOf(task.candidate)}>
      Read {task.candidate}
    </a>
  );
  return (
    <Banner tone="warn" title={`${task.task} has a newer round`} actions={read}>
      <p>This page shows {candidate}, which can no longer be approved.</p>
    </Banner>
  );
}

/** The diff of one round: all that would land, or what its author changed after an earlier round. */
export function RoundDiff({ task, candidate }: { task: TaskView; candidate: string }): VNode {
  const [since, setSince] = useState('');
  const earlier = task.rounds.slice(
    0,
    Math.max(
      0,
      task.rounds.findIndex((round) => round.candidate === candidate),
    ),
  );
  const options = earlier.map((round): [string, string] => [round.candidate, `Changes since ${round.candidate}`]);
  return (
    <DiffView
      key={`${candidate} ${since}`}
      source={{ candidate, since: since || undefined }}
      verdicts={[...task.pastVerdicts, ...task.verdicts]}
      open={task.state === 'open' && candidate === task.candidate}
      controls={
        earlier.length > 0 && (
          <Select label="Show" value={since} options={[['', 'The whole change'], ...options]} onPick={setSince} />
        )
      }
    />
  );
}
