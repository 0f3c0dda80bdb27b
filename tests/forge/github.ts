import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { Checkout, type Files, makeSource, scratchFolder } from '../support/team.js';
import { githubRoutes, isAppsToken, newGitHubState, timeNow } from './github-api.js';
import { describeRoutes } from './github-description.js';
import type { TestForge } from './pull-request-story.js';

/** Far fewer than GitHub's, so that every list has pages. */
const PAGE = 2;

interface Trouble {
  status: number;
  headers?: Record<string, string>;
  message?: string;
}

let described: ReturnType<typeof describeRoutes> | undefined;

/** A mock of GitHub on loopback, with real git. The test fails if a request or an answer is not as GitHub describes it. */
export async function startGitHub() {
  const root = scratchFolder();
  const checkout = await makeSource(join(root, 'checkout'));
  const bare = new Checkout(join(root, 'acme', 'app.git'));
  await checkout.git('clone', '--quiet', '--bare', '.', bare.folder);
  const state = newGitHubState();
  const handlers = githubRoutes(state);
  const routes = (described ??= describeRoutes(Object.keys(handlers)));
  const [requests, faults]: [string[], unknown[]] = [[], []];
  const holders = new Map<string, number>();
  const hooks = {
    /** What to answer in place of the truth. */
    trouble: (_request: string): Trouble | 'hang' | undefined => undefined,
    /** Called once a write has been made. With true, its answer is never sent. */
    losesAnswer: (_request: string) => false,
  };
  const isGood = (token = '') => Date.now() < (state.tokens.get(token) ?? 0);

  async function serveGit(request: IncomingMessage, response: ServerResponse, { pathname, search }: URL) {
    const [, token] = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':');
    if (!isGood(token)) return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const {
      'content-type': CONTENT_TYPE,
      'content-encoding': HTTP_CONTENT_ENCODING,
      'git-protocol': protocol,
    } = request.headers;
    const cgi = {
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REMOTE_USER: 'user',
    };
    const git = { GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: '1', GIT_PROTOCOL: String(protocol ?? '') };
    const backend = spawn('git', ['http-backend'], {
      env: { PATH: process.env.PATH, CONTENT_TYPE, HTTP_CONTENT_ENCODING, ...cgi, ...git },
    });
    request.pipe(backend.stdin.on('error', () => {}));
    const output = await buffer(backend.stdout);
    if (pathname.endsWith('receive-pack')) void noticeMerges().catch(() => {});
    const end = output.indexOf('\r\n\r\n');
    response.writeHead(200, {
      'content-type': /Content-Type: (.*)/.exec(output.toString('latin1', 0, end))?.[1] ?? '',
    });
    response.end(output.subarray(end + 4));
  }

  /** GitHub does this a little after the push. */
  async function noticeMerges() {
    await new Promise((resolve) => setTimeout(resolve, 1500));
    for (const pull of state.pulls.filter((one) => one.state === 'open')) {
      const { ok } = await bare.attempt('merge-base', '--is-ancestor', pull.head.sha, pull.base.ref);
      if (ok && pull.state === 'open')
        Object.assign(pull, { state: 'closed', merged_at: timeNow(), updated_at: timeNow() });
    }
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(String(request.url), origin);
    const line = `${request.method} ${url.pathname.replace('/api/v3', '')}`;
    const send = (status: number, data: unknown, headers = {}) =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(data));
    const trouble = hooks.trouble(line);
    const isApi = url.pathname.startsWith('/api/v3/');
    if (isApi) requests.push(line);
    if (trouble === 'hang') return;
    if (trouble) return send(trouble.status, { message: trouble.message ?? 'Trouble' }, trouble.headers);
    if (!isApi) return serveGit(request, response, url);

    const route = routes.find(({ match }) => match(line));
    if (!route) throw new Error(`There is no route for ${line}`);
    const at = Object.fromEntries(
      Object.entries(route.match(line)!).map(([key, value]) => [key, decodeURIComponent(value)]),
    );
    const body = JSON.parse((await text(request)) || 'null') ?? undefined;
    route.checkRequest(at, url.searchParams, body);
    expect(request.headers).toMatchObject({ 'x-github-api-version': '2022-11-28', 'user-agent': 'landgate' });
    const token = String(request.headers.authorization).replace('Bearer ', '');
    if (!(line.includes('installation') ? isAppsToken(state, token) : isGood(token)))
      return send(401, { message: `Bad credentials: ${token}` });

    const answer = handlers[route.route]?.({ at, query: url.searchParams, body });
    if (!answer) return send(404, { message: 'Not Found' });
    const { status = 200, list, wrap = (items) => items } = answer;
    const counter = route.route.endsWith('activity') ? 'after' : 'page';
    const page = Number(url.searchParams.get(counter) ?? 1);
    url.searchParams.set(counter, String(page + 1));
    const link = list && list.length > page * PAGE && { link: `<${url.href}>; rel="next"` };
    const data = route.answer(status, list ? wrap(list.slice((page - 1) * PAGE, page * PAGE)) : answer.data);
    if (request.method === 'GET' || !hooks.losesAnswer(line))
      send(status, data, { ...link, ...(token === 'personal-token' && { 'x-oauth-scopes': state.scopes }) });
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      if (!request.errored) faults.push(error);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const origin = `http://${host}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });

  function userOf(login: string) {
    if (!holders.has(login)) holders.set(login, ++state.ids);
    return { login, id: holders.get(login) };
  }
  const pullOf = (number: number) => state.pulls[number - 1];
  const edit = (number: number, fields: object) =>
    void Object.assign(pullOf(number), fields, { updated_at: timeNow() });

  /** Commits on top of `from`, and pushes that as the branch and as the pull request's ref. */
  async function pushFrom(from: string, login: string, number: number, files: Files) {
    await checkout.script('git fetch --quiet "$1" "$2" && git checkout --quiet --detach FETCH_HEAD', bare.folder, from);
    const after = await checkout.commit(files);
    const ref = `refs/heads/topic-${number}`;
    await checkout.git('push', '--quiet', bare.folder, `+HEAD:${ref}`, `+HEAD:refs/pull/${number}/head`);
    const activity_type = from === `topic-${number}` ? 'push' : 'branch_creation';
    state.activity.push({ activity_type, ref, after, timestamp: timeNow(), actor: userOf(login) });
    return after;
  }

  const forge = {
    kind: 'github',
    url: `${origin}/acme/app.git`,
    host,
    token: 'personal-token',
    async open(login, title, files, { draft = false, base = 'main', from = base, fork = 'acme' }: any = {}) {
      const number = state.pulls.length + 1;
      const head = {
        ref: `topic-${number}`,
        sha: await pushFrom(from, login, number, files),
        repo: { full_name: `${fork}/app` },
      };
      const times = { created_at: timeNow(), updated_at: timeNow(), merged_at: null };
      const texts = { title, body: 'Why it is needed.' };
      state.pulls.push({
        id: ++state.ids,
        number,
        state: 'open',
        draft,
        user: userOf(login),
        base: { ref: base },
        head,
        ...texts,
        ...times,
        reviews: [],
        events: [],
      });
      return number;
    },
    async push(login, number, files, title = pullOf(number).title) {
      const sha = await pushFrom(`topic-${number}`, login, number, files);
      edit(number, { title, head: { ...pullOf(number).head, sha } });
    },
    async review(login, number, says, body = '') {
      const { reviews, head } = pullOf(number);
      const given = { state: says === 'approve' ? 'APPROVED' : 'CHANGES_REQUESTED', body, submitted_at: timeNow() };
      reviews.push({ id: ++state.ids, user: userOf(login), commit_id: head.sha, ...given });
      edit(number, {});
    },
    async seen(number) {
      const { state: shown, merged_at, head } = pullOf(number);
      return {
        state: merged_at ? 'merged' : shown,
        comments: state.comments.filter((one) => one.number === number).map(({ body }) => body),
        status: state.statuses.findLast(({ sha, context }) => sha === head.sha && context === 'landgate')?.state,
      };
    },
    tip: () => bare.git('rev-parse', 'main'),
  } satisfies TestForge;
  return { ...forge, state, hooks, requests, holders, bare, pullOf, edit };
}

export type MockGitHub = Awaited<ReturnType<typeof startGitHub>>;
