import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { restack } from '../../src/client/restack.js';
import { startTask } from '../../src/client/start-task.js';
import { type SubmitOptions, submitWork } from '../../src/client/submit-work.js';
import { type SyncOptions, syncWork } from '../../src/client/sync-work.js';
import { Checkout, type Files, startTeam, type TeamOptions } from '../support/team.js';

/** A team, and a worktree of the coder's in which the client's commands run. */
export async function startDesk(options: TeamOptions = {}) {
  const team = await startTeam(options);
  const work = new Checkout(join(team.root, 'worktree'));
  await (await team.clone()).git('worktree', 'add', '--detach', work.folder);
  const connection = { url: team.url, token: await team.tokenOf('coder') };
  const { call } = team.coder;
  const submit = (more: Partial<SubmitOptions> = {}) => submitWork(call, work.folder, { connection, ...more });
  return {
    team,
    work,
    submit,
    start: (task?: string) => startTask(call, work.folder, { connection, task }),
    sync: (more: Partial<SyncOptions> = {}) => syncWork(call, work.folder, { connection, ...more }),
    restack: () => restack(call, work.folder, { connection }),
    read: (path: string) => readFileSync(join(work.folder, path), 'utf8'),
    job(message: string, files: Files, more: Partial<SubmitOptions> = {}) {
      work.write(files);
      return submit({ message, ...more });
    },
  };
}
