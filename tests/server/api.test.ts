import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, expectTypeOf, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { type Call, connect, type Output, type Request, Unreachable } from '../../src/protocol/client.js';
import { EVENTS } from '../../src/protocol/events/events.js';
import { shipped } from '../../src/protocol/home.js';
import { operations } from '../../src/protocol/operations/operations.js';
import { startProgram } from '../support/cli.js';
import { startTeam } from '../support/team.js';

const schemaIn = ({ content }: any) => z.fromJSONSchema(content['application/json'].schema);

test('the OpenAPI document is valid, has every operation, and fits real requests and answers', async () => {
  const team = await startTeam({ gate: 'true' });
  const api: any = await (await fetch(`${team.url}/v1/openapi.json`)).json();
  expect(await new Validator().validate(api)).toEqual({ valid: true });
  expect(Object.keys(api.paths)).toEqual(Object.keys(operations).map((name) => `/v1/${name}`));
  expect(api.components.schemas.Event.oneOf.map(({ properties }) => properties.kind.const)).toEqual(
    Object.keys(EVENTS),
  );

  const { task, candidate, decision } = await team.approved({ a: 'a' });
  const calls: [string, object][] = [
    ['land_work', { task, decision, wait: true }],
    ['show_task', { task: 't-1' }],
    ['read_diff', { candidate }],
    ['show_gate_run', { run: 'G-1' }],
    ...Object.entries(operations)
      .filter(([name, { access }]) => access === 'read' && !api.paths[`/v1/${name}`].post.requestBody.required)
      .map(([name]): [string, object] => [name, {}]),
  ];
  const answered = [];
  for (const [name, input] of calls) {
    const { requestBody, responses } = api.paths[`/v1/${name}`].post;
    const headers = { authorization: `Bearer ${await team.tokenOf('merge-gate')}` };
    const response = await fetch(`${team.url}/v1/${name}`, { method: 'POST', headers, body: JSON.stringify(input) });
    const described = response.ok ? responses[200] : api.components.responses.Refusal;
    expect(schemaIn(requestBody).safeParse(input).error, name).toBeUndefined();
    expect(
      schemaIn(described).safeParse({ ...((await response.json()) as object), later: 1 }).error,
      name,
    ).toBeUndefined();
    if (response.ok) answered.push(name);
  }
  expect(answered).toEqual(expect.arrayContaining(['land_work', 'show_task', 'whoami', 'read_trail']));
  expect(schemaIn(api.paths['/v1/land_work'].post.requestBody).safeParse({ task: 'D-1' }).success).toBe(false);
  const refused = await (await fetch(`${team.url}/v1/whoami`, { method: 'POST' })).json();
  expect(schemaIn(api.components.responses.Refusal).safeParse(refused).error).toBeUndefined();
});

test('another package imports the client by name, and calls over the port and the socket', async () => {
  const team = await startTeam();
  const consumer = join(team.root, 'consumer');
  mkdirSync(join(consumer, 'node_modules'), { recursive: true });
  symlinkSync(shipped(), join(consumer, 'node_modules', 'landgate'));
  writeFileSync(
    join(consumer, 'main.mjs'),
    `import { connect, Refusal, Unreachable } from 'landgate';
    for (const url of process.argv.slice(2)) {
      const call = connect({ url, token: process.env.TOKEN });
      const failure = await call('show_task', { task: 'T-9' }).catch((error) => error);
      const who = failure instanceof Unreachable ? 'nobody' : (await call('whoami', {})).instance;
      console.log(who, failure instanceof Refusal, failure.code);
    }`,
  );
  const urls = [team.url, `unix:${team.home.socket}`, `unix:${consumer}/none.sock`];
  const env = { TOKEN: await team.tokenOf('coder') };

  const { stdout, stderr } = await startProgram([process.execPath, 'main.mjs', ...urls], { cwd: consumer, env }).ended;

  expect(stdout + stderr).toBe('coder true not-found\ncoder true not-found\nnobody false service-unreachable\n');
  expectTypeOf<'no_such_operation'>().not.toExtend<Parameters<Call>[0]>();
  expectTypeOf<{ decision: string }>().not.toExtend<Request<'land_work'>>();
  expectTypeOf<Output<'land_work'>['state']>().toEqualTypeOf<'queued' | 'gating' | 'landed' | 'refused'>();
});

test.each([
  [502, '<html>Bad Gateway</html>', 'status 502'],
  [200, '<html>Sign in</html>', 'status 200'],
  [404, 'null', 'status 404'],
  [308, '', 'points to https://landgate.example.com/'],
])("a proxy's own answer with status %i is no answer of the service", async (status, body, words) => {
  const headers = status === 308 ? { location: 'https://landgate.example.com/' } : {};
  const proxy = createServer((_request, response) => response.writeHead(status, headers).end(body));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;

  const failure = await connect({ url, token: 'lga_x' })('whoami', {}).catch((error) => error);

  expect(failure).toBeInstanceOf(Unreachable);
  expect(failure.message).toContain(words);
});
