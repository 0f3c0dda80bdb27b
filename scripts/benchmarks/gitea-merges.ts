import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalGitea } from '../local-gitea.js';
import type { Contender } from './measure.js';
import type { Sample } from './sample.js';

const PULLS = '/repos/owner/app/pulls';

/** Gitea goes on working for a while after it has answered. */
const QUIET_MS = 1500;
/** A turn takes Gitea four seconds, so it has one in every so many rounds. */
const EVERY = 2;

/** Merges `work/N` in round N, as the only open pull request, which is Gitea's fastest case. */
export async function giteaMerges({ owner }: LocalGitea, sample: Sample): Promise<Contender> {
  await owner.api('POST', '/user/repos', { name: 'app' });
  await sample.push(owner.remote('owner/app'), 'main');
  await sample.push(owner.remote('owner/app'), 'refs/heads/work/*');
  await sleep(QUIET_MS);
  return async (round) => {
    if (round % EVERY > 0) return undefined;
    const request = { base: 'main', head: `work/${round}`, title: 'Edit' };
    const { number } = await owner.api<{ number: number }>('POST', PULLS, request);
    do await sleep(QUIET_MS);
    while (!(await owner.api<{ mergeable: boolean }>('GET', `${PULLS}/${number}`)).mergeable);
    return {
      work: () => owner.api('POST', `${PULLS}/${number}/merge`, { Do: 'merge' }),
      settleMs: QUIET_MS,
    };
  };
}
