import { expect } from 'vitest';
import type { GiteaUser } from '../../scripts/local-gitea.js';
import type { Files } from '../support/team.js';
import type { useGitea } from './gitea.js';
import type { TestForge } from './pull-request-story.js';
import { PATIENCE } from './upstream.js';

type Repository = Awaited<ReturnType<ReturnType<typeof useGitea>>>;

/** The repository as these users see it. `guest` may only read it, and works in a fork. */
export async function asForge({ gitea, checkout, url, path, tip }: Repository, users: Record<string, GiteaUser>) {
  const name = path.split('/').at(-1);
  for (const login of Object.keys(users))
    await gitea.owner.api('PUT', `${path}/collaborators/${login}`, {
      permission: login === 'guest' ? 'read' : 'write',
    });
  await users.guest?.api('POST', `${path}/forks`, {});
  const pullOf = (number: number) => gitea.owner.api<any>('GET', `${path}/pulls/${number}`);
  let branches = 0;

  async function pushOn(from: string, login: string, repository: string, branch: string, files: Files) {
    await checkout.script('git fetch --quiet origin "$1" && git checkout --quiet --detach FETCH_HEAD', from);
    await checkout.commit(files);
    await checkout.git('push', '--quiet', users[login]!.remote(repository), `HEAD:refs/heads/${branch}`);
  }

  return {
    kind: 'gitea',
    url,
    host: new URL(url).host,
    token: users.landgate!.token,
    tip,
    async open(login, title, files) {
      const [owner, branch] = [login === 'guest' ? login : 'owner', `topic-${++branches}`];
      await pushOn('main', login, `${owner}/${name}`, branch, files);
      // Gitea learns of a pushed branch through a queue.
      await expect
        .poll(() => users[login]!.api('GET', `/repos/${owner}/${name}/branches/${branch}`), PATIENCE)
        .toBeTruthy();
      return (
        await users[login]!.api<any>('POST', `${path}/pulls`, { head: `${owner}:${branch}`, base: 'main', title })
      ).number;
    },
    async push(login, number, files, title) {
      if (title) await users[login]!.api('PATCH', `${path}/issues/${number}`, { title });
      const { head } = await pullOf(number);
      await pushOn(`refs/pull/${number}/head`, login, head.repo.full_name, head.ref, files);
    },
    async review(login, number, says, body) {
      const event = says === 'approve' ? 'APPROVED' : 'REQUEST_CHANGES';
      await users[login]!.api('POST', `${path}/pulls/${number}/reviews`, { event, body });
    },
    async seen(number) {
      const { state, merged, head } = await pullOf(number);
      const comments = await gitea.owner.api<any[]>('GET', `${path}/issues/${number}/comments`);
      const { statuses } = await gitea.owner.api<any>('GET', `${path}/commits/${head.sha}/status`);
      return {
        state: merged ? 'merged' : state,
        comments: comments.map(({ body }) => body),
        status: statuses?.[0]?.status,
      };
    },
  } satisfies TestForge;
}
