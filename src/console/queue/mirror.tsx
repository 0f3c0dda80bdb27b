import type { VNode } from 'preact';
import type { MirroredBranch, MirrorView } from '../../protocol/operations/forge.js';
import { printable } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { Mark, type Tone } from '../parts/badge.js';
import { Ago, Prose } from '../parts/inline.js';
import { go, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { count } from '../wording.js';

const STATES: Record<MirrorView['state'], [string, Tone]> = {
  current: ['The mirror is current', 'good'],
  behind: ['The mirror is behind', 'warn'],
  diverged: ['Upstream has moved on its own', 'warn'],
  failing: ['The mirror fails', 'bad'],
};

export function SyncButton({ project, class: look }: { project: string; class?: string }): VNode {
  const sync = async (): Promise<void> => {
    const { failure } = await call('sync_mirror', { project });
    if (failure) throw new Error(`The mirror still fails: ${failure}`);
  };
  return (
    <ActButton class={look} act={sync}>
      Sync now
    </ActButton>
  );
}

export function BringInButton({ project, branch }: { project: string; branch: string }): VNode {
  const submit = async (): Promise<void> =>
    go(hrefOf((await call('submit_upstream', { project, ref: branch, into: branch })).task));
  return <ActButton act={submit}>Submit for review</ActButton>;
}

function difference({ branch, state, behind, upstreamOnly, task }: MirroredBranch): string | false {
  if (state === 'behind') return behind > 0 && `Upstream's ${branch} lacks ${count(behind, 'landing')}.`;
  const remedy = task ? `; see ${task}` : '';
  return (
    state === 'diverged' && `Upstream's ${branch} has ${count(upstreamOnly, 'commit')} that never landed${remedy}.`
  );
}

export function Mirror({ mirror }: { mirror: MirrorView }): VNode {
  const [says, tone] = STATES[mirror.state];
  const tags = mirror.differingTags.length > 0 && `These tags differ upstream: ${mirror.differingTags.join(', ')}.`;
  const details = [mirror.failure?.trim(), ...mirror.branches.map(difference), tags].filter(Boolean).join('\n');
  return (
    <ul class="checks card">
      <li>
        <Mark tone={tone} />
        <div class="grow">
          <strong>{says}</strong>{' '}
          <span class="soft">
            {printable(mirror.url)}
            {mirror.checkedAt && (
              <>
                , checked <Ago at={mirror.checkedAt} />
              </>
            )}
          </span>
          {details && <Prose text={details} />}
        </div>
        <SyncButton class="small" project={mirror.project} />
      </li>
    </ul>
  );
}
