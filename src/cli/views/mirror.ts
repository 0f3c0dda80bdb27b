import type { MirroredBranch, MirrorView } from '../../protocol/operations/forge.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { indent, type Lines, shellWord } from '../output.js';
import { ago, duration, since } from './time.js';

const SHOWN_TAGS = 10;

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function branchLine(project: string, of: MirroredBranch): string {
  const { branch, state, tip, behind, behindSince, upstreamOnly, task } = of;
  if (state === 'current') return `${branch} is current, at ${shortCommit(tip)}`;
  const remedy = task
    ? `${task} brings that in`
    : `run: landgate submit --project ${project} --from-upstream ${shellWord(branch)}`;
  const lag =
    behindSince && `${behind > 0 ? `${counted(behind, 'landing')} behind` : 'behind'}, for ${since(behindSince)}`;
  const divergence =
    state === 'diverged' && `DIVERGED: upstream has ${counted(upstreamOnly, 'commit')} of its own (${remedy})`;
  return `${branch} is ${[lag, divergence].filter(Boolean).join(', and ') || 'behind'}`;
}

function forgeLines({ pullRequests, failure, failingSince }: NonNullable<MirrorView['forge']>): Lines {
  const refused = pullRequests.filter(({ refusal }) => refusal);
  const taken = pullRequests.flatMap(({ number, task, refusal }) => (task && !refusal ? `#${number} is ${task}` : []));
  return [
    `${counted(pullRequests.length, 'open pull request')}${taken.length > 0 ? `: ${taken.join(', ')}` : ''}`,
    refused.map(({ number, account, refusal }) => `#${number} of ${account} is not taken: ${oneLine(String(refusal))}`),
    failingSince && `PULL REQUESTS FAILING for ${since(failingSince)}: ${failure}`,
  ];
}

export function mirrorLines(mirror: MirrorView): Lines {
  const { project, url, branches, differingTags, checkedAt, failure, failingSince, nextAt } = mirror;
  const retry = nextAt && duration(Math.max(0, Date.parse(nextAt) - Date.now()) / 1000);
  return [
    `${project} is mirrored to ${url}, ${checkedAt ? `last tried ${ago(checkedAt)}` : 'not tried yet'}`,
    indent([
      branches.map((branch) => branchLine(project, branch)),
      differingTags.length > 0 &&
        `${counted(differingTags.length, 'tag')} with another target upstream: ${differingTags.slice(0, SHOWN_TAGS).join(', ')}`,
      failingSince && `FAILING for ${since(failingSince)}, next try in ${retry}: ${failure}`,
      mirror.forge && forgeLines(mirror.forge),
    ]),
  ];
}
