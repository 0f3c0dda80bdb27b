import type { TeamOptions } from '../support/team.js';
import { startGitHub } from './github.js';
import { startFollowing } from './pull-request-story.js';

/** A team that follows the mock of GitHub. Reports are held up until `report`, since each write to GitHub takes a second. */
export async function startScene(options?: TeamOptions) {
  const github = await startGitHub();
  const team = await startFollowing(github, options);
  github.hooks.trouble = (request) => (/\/(status|comments)$/.test(request) ? { status: 422 } : undefined);
  const sync = () => team.human.sync_mirror({ project: 'app' });
  await sync();
  return {
    github,
    team,
    sync,
    lead: team.as('lead'),
    async task(id = 'T-1') {
      await sync();
      return team.human.show_task({ task: id });
    },
    async report(number = 1) {
      github.hooks.trouble = () => undefined;
      await sync();
      return github.seen(number);
    },
    /** Has the forge fail the requests that end so. Returns the way to mend it. */
    failOn(ending: string) {
      const { trouble } = github.hooks;
      github.hooks.trouble = (request) => (request.endsWith(ending) ? { status: 502 } : trouble(request));
      return () => void (github.hooks.trouble = trouble);
    },
    /** As from a fork that Landgate cannot read. */
    async moveHead(number: number, sha: string) {
      await github.bare.git('update-ref', `refs/pull/${number}/head`, sha);
      github.edit(number, { head: { ...github.pullOf(number).head, sha, repo: { full_name: 'closed/app' } } });
    },
  };
}
