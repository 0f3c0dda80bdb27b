import type { VNode } from 'preact';
import type { MirroredBranch, MirrorView } from '../../protocol/operations/forge.js';
import { printable } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { Mark, type Tone } from '../parts/badge.js';
import { Ago, IdLink, Prose } from '../parts/inline.js';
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
    const { failure, forge } = await call('sync_mirror', { project });
    if (!failure && forge?.failure) throw new Error(`Following the pull requests still fails: ${forge.failure}`);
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

function PullRequests({ forge: { pullRequests, failure } }: { forge: NonNullable<MirrorView['forge']> }): VNode {
  return (
    <li>
      <Mark tone={failure ? 'bad' : 'good'} />
      <div class="grow">
        <strong>
          {failure ? 'Following the pull requests fails' : count(pullRequests.length, 'open pull request')}
        </strong>
        {failure && <Prose text={failure} />}
        {pullRequests.map(({ number, url, account, task, refusal }) => (
          <div key={number}>
            <a href={url}>#{number}</a> <span class="soft">by {printable(account)}</span> {task && <IdLink id={task} />}{' '}
            {refusal && `Not taken: ${printable(refusal)}`}
          </div>
        ))}
      </div>
    </li>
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
      {mirror.forge && <PullRequests forge={mirror.forge} />}
    </ul>
  );
}
