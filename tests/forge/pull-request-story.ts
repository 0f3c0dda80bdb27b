import { expect } from 'vitest';
import { type Files, startTeam, type Team, type TeamOptions } from '../support/team.js';
import { PATIENCE } from './upstream.js';

/** One repository at a forge, as its users see it. */
export interface TestForge {
  kind: string;
  url: string;
  host: string;
  /** Landgate's. */
  token: string;
  open(login: string, title: string, files: Files, more?: object): Promise<number>;
  push(login: string, number: number, files: Files, title?: string): Promise<void>;
  review(login: string, number: number, says: 'approve' | 'changes', body?: string): Promise<void>;
  seen(number: number): Promise<{ state: string; comments: string[]; status?: string }>;
  tip(): Promise<string>;
}

/** A team that follows the forge. `lead` is a person there and here, and `renovate` is a named bot. */
export async function startFollowing(
  forge: TestForge,
  { pollSeconds = 3600, ...options }: TeamOptions & { pollSeconds?: number } = {},
) {
  const { url, kind, token, host } = forge;
  const project = {
    from: url,
    mirror: { url, pollSeconds },
    forge: { kind, bots: ['renovate'] },
    credential: { token },
  };
  const team = await startTeam({
    ...options,
    instances: { lead: 'human' },
    project: { ...project, ...options.project },
  });
  await team.human.set_instance({ instance: 'lead', accounts: [`Lead@${host}`] });
  return team;
}

/** Waits until the pull request's author sees this, in Landgate's one comment. */
export function authorSees(forge: TestForge, number: number, status: string, words: RegExp, state = 'open') {
  return expect
    .poll(() => forge.seen(number), { ...PATIENCE, interval: 200 })
    .toEqual({ state, status, comments: [expect.stringMatching(words)] });
}

export const HOSTILE = 'Ask @owner about #1 ```\n@owner <img src=x> [a](https://example.com)';

const GATE = 'if test -e broken; then echo "FAIL tests/login.test.js > signs in"; exit 1; fi';

export function startStory(forge: TestForge): Promise<Team> {
  const autoLand = [{ name: 'updates', paths: ['deps.txt'], authors: [`renovate@${forge.host}`] }];
  const reviews = [{ from: ['reviewer'], paths: ['login.js'] }];
  return startFollowing(forge, {
    solo: true,
    pollSeconds: 1,
    gate: GATE,
    project: { strategy: 'squash', autoLand, reviews },
  });
}

/** Nobody calls a sync, and the author never leaves the forge. `ending` is how the forge shows a squash. */
export async function playStory(forge: TestForge, team: Team, ending: string) {
  await team.tokenOf('reviewer');
  const number = await forge.open('guest', 'Add a login', { 'login.js': 'one\n', broken: '' });
  await authorSees(forge, number, 'pending', /waits for a review/);
  expect((await team.reviewer.show_inbox()).items).toMatchObject([
    { kind: 'review', subject: 'T-1/1', summary: 'Add a login' },
  ]);
  const pullRequest = { number, author: `guest@${forge.host}` };
  expect(await team.coder.show_task({ task: 'T-1' })).toMatchObject({
    pullRequest,
    authors: [pullRequest.author],
    gate: null,
  });

  const comments = [{ path: 'login.js', line: 1, body: 'Name it two.' }];
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: HOSTILE, comments });
  await authorSees(
    forge,
    number,
    'failure',
    /asks for changes:\n\n````text\nAsk @owner.*On `login.js:1`.*Name it two/s,
  );
  expect((await team.human.show_inbox()).items).toEqual([]);

  await forge.push('guest', number, { 'login.js': 'two\n' }, 'Add a better login');
  await authorSees(forge, number, 'pending', /waits for a review.*T-1\/2/s);
  await team.reviewer.give_verdict({ candidate: 'T-1/2', verdict: 'approve' });
  await authorSees(forge, number, 'pending', /waits for the decision/);
  await team.human.approve_task({ candidate: 'T-1/2' });
  await authorSees(forge, number, 'failure', /The gate failed at .*FAIL tests\/login.test.js > signs in/s);

  await forge.push('guest', number, { broken: null });
  await authorSees(forge, number, 'pending', /waits for a review.*T-1\/3/s);
  await forge.review('lead', number, 'approve', 'Good now.');
  await authorSees(forge, number, 'pending', /waits for the decision.*`lead` approves/s);
  await team.human.approve_task({ candidate: 'T-1/3' });
  await authorSees(forge, number, 'success', /It landed as/, ending);
  expect((await forge.seen(number)).comments[0]).toContain(`It is on \`main\` as ${await forge.tip()}.`);
  expect(await team.bare.git('log', '-1', '--format=%H %s')).toBe(`${await forge.tip()} Add a better login (T-1)`);

  const update = await forge.open('renovate', 'Update a package', { 'deps.txt': '2\n' });
  await authorSees(forge, update, 'success', /It landed as/, ending);
  const { decision } = await team.human.show_task({ task: 'T-2' });
  expect(await team.human.show_decision({ decision: decision! })).toMatchObject({ resolvedBy: 'rule:updates' });
  expect(await forge.tip()).toBe(await team.tip());
}
