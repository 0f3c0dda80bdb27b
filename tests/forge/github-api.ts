import { createVerify, type KeyObject, randomUUID } from 'node:crypto';

/** What a mock of GitHub holds for its one repository, acme/app. */
export function newGitHubState() {
  return {
    pulls: [] as any[],
    comments: [] as { id: number; number: number; body: string; user: object }[],
    statuses: [] as any[],
    checkRuns: [] as any[],
    activity: [] as any[],
    rules: [] as any[],
    bypass: 'always',
    scopes: 'repo, workflow',
    /** When each expires. */
    tokens: new Map([['personal-token', Infinity]]),
    app: undefined as { id: number; key: KeyObject; permissions: object; tokenMs: number } | undefined,
    ids: 1000,
  };
}

export type GitHubState = ReturnType<typeof newGitHubState>;

export const timeNow = (later = 0) => new Date(Date.now() + later).toISOString().replace(/\.\d+/, '');

export function isAppsToken({ app }: GitHubState, jwt: string) {
  const [header, claims = '', signature = ''] = jwt.split('.');
  if (!app || !createVerify('RSA-SHA256').update(`${header}.${claims}`).verify(app.key, signature, 'base64url'))
    return false;
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
  return iss === app.id && iat * 1000 <= Date.now() && Date.now() < exp * 1000 && exp - iat <= 600;
}

interface Asked {
  at: Record<string, string>;
  query: URLSearchParams;
  body: any;
}

/** A `list` is paged, and `wrap` puts a page into its answer. Undefined is a 404. */
type Answer = { status?: number; data?: unknown; list?: unknown[]; wrap?: (page: unknown[]) => unknown } | undefined;

const REPO = '/repos/{owner}/{repo}';

/** By the routes of GitHub's description. */
export function githubRoutes(state: GitHubState): Record<string, (asked: Asked) => Answer> {
  const pullAt = ({ at }: Asked) =>
    state.pulls.find(({ number }) => number === Number(at.pull_number ?? at.issue_number));
  const shown = ({ reviews: _reviews, events: _events, ...pull }: any) => pull;
  const comment = ({ id, body, user }: GitHubState['comments'][number]) => ({ id, body, user });
  const status = ({ sha: _sha, ...rest }: any) => rest;
  return {
    [`GET ${REPO}`]: () => ({ data: { permissions: { push: true } } }),
    [`GET ${REPO}/installation`]: () => ({ data: { id: 77 } }),
    'POST /app/installations/{installation_id}/access_tokens': () => {
      const [token, { permissions, tokenMs }] = [`ghs_${randomUUID()}`, state.app!];
      state.tokens.set(token, Date.parse(timeNow(tokenMs)));
      return { status: 201, data: { token, expires_at: timeNow(tokenMs), permissions } };
    },
    [`GET ${REPO}/pulls`]: ({ query }) => ({
      list: state.pulls
        .filter((pull) => pull.state === query.get('state'))
        .toReversed()
        .map(shown),
    }),
    [`GET ${REPO}/pulls/{pull_number}`]: (asked) => pullAt(asked) && { data: shown(pullAt(asked)) },
    [`PATCH ${REPO}/pulls/{pull_number}`]: (asked) => ({
      data: shown(Object.assign(pullAt(asked), asked.body, { updated_at: timeNow() })),
    }),
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: (asked) => ({ list: pullAt(asked).reviews }),
    [`GET ${REPO}/issues/{issue_number}/events`]: (asked) => ({ list: pullAt(asked).events }),
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ at }) => ({
      list: state.comments.filter(({ number }) => number === Number(at.issue_number)).map(comment),
    }),
    [`POST ${REPO}/issues/{issue_number}/comments`]: ({ at, body }) => {
      if (body.body.length > 65_536) throw new Error('The comment is too long.');
      const made = { id: ++state.ids, number: Number(at.issue_number), body: body.body, user: { login: 'landgate' } };
      state.comments.push(made);
      return { status: 201, data: comment(made) };
    },
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ({ at, body }) => {
      if (body.body.length > 65_536) throw new Error('The comment is too long.');
      const found = state.comments.find(({ id }) => id === Number(at.comment_id));
      return found && { data: comment(Object.assign(found, body)) };
    },
    [`POST ${REPO}/statuses/{sha}`]: ({ at, body }) => {
      if (body.description.length > 140) throw new Error('The description is too long.');
      state.statuses.push({ sha: at.sha, target_url: null, ...body });
      return { status: 201, data: body };
    },
    [`GET ${REPO}/commits/{ref}/status`]: ({ at }) => {
      const latest = new Map(
        state.statuses.filter(({ sha }) => sha === at.ref).map((one) => [one.context, status(one)]),
      );
      return { list: [...latest.values()], wrap: (statuses) => ({ statuses }) };
    },
    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ at }) => ({
      list: state.checkRuns.filter(({ head_sha }) => head_sha === at.ref),
      wrap: (check_runs) => ({ check_runs }),
    }),
    [`GET ${REPO}/activity`]: ({ at, query }) =>
      at.owner === 'acme'
        ? { list: state.activity.filter(({ ref }) => ref === query.get('ref')).toReversed() }
        : undefined,
    [`GET ${REPO}/rules/branches/{branch}`]: () => ({ list: state.rules }),
    [`GET ${REPO}/rulesets/{ruleset_id}`]: () => ({
      data: { name: 'only-landgate', current_user_can_bypass: state.bypass },
    }),
  };
}
