import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import {
  gateOfJob,
  inputsOf,
  jobDigest,
  jobNamed,
  needsSecret,
  runsEarly,
  stepsSeeing,
  untestedPaths,
} from '../../src/protocol/settings/gate-definition.js';
import { type GateSettings, gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { WORKFLOW_PATHS } from '../../src/protocol/settings/runner-settings.js';

const step = (name: string, more = {}) => ({ name, run: 'true', ...more });
const API = { name: 'api', inputs: ['api', '!**/*.md'], steps: [step('test-api'), step('pack')] };
const WEB = { name: 'web', inputs: ['web'], steps: [step('test-web')] };
const OUTSIDE = { kind: 'webhook', url: 'http://127.0.0.1/never-called', secret: { fromEnv: 'HOOK_KEY' } };

const gateWith = (more: object = {}) =>
  gateSettings.parse({ steps: [step('lint', { paths: ['src'] })], jobs: [API, WEB], ...more });

test.each<[string, object, boolean, boolean]>([
  ['when gate runs happen', { slots: 2, batch: 2, early: true, reuse: false, maxCacheMegabytes: 1 }, false, false],
  ['another job', { jobs: [API] }, false, false],
  ['the plain steps', { steps: [] }, false, true],
  ['its inputs', { jobs: [{ ...API, inputs: ['api'] }] }, true, false],
  ['the order of its steps', { jobs: [{ ...API, steps: API.steps.toReversed() }] }, true, false],
  ['the sandbox', { sandbox: 'none' }, true, true],
])('a change to %s: %j changes the key of a job: %s, and of the plain steps: %s', (_, more, ofJob, ofPlain) => {
  const [before, after] = [gateWith(), gateWith(more)];

  expect(jobDigest(after, jobNamed(after, 'api')) !== jobDigest(before, jobNamed(before, 'api'))).toBe(ofJob);
  expect(jobDigest(after) !== jobDigest(before)).toBe(ofPlain);
});

test('a key is made of the settings in sorted order, as the records of users have it', () => {
  const text =
    '{"network":true,"retries":0,"sandbox":"bwrap","steps":[{"name":"all","run":"true"}],"timeoutSeconds":1800}';

  expect(jobDigest(gateWith({ steps: [step('all')] }))).toBe(createHash('sha256').update(text).digest('hex'));
});

test('a job has its own steps, and on an outside CI also sees the workflow files', () => {
  const gate = gateWith();

  expect(gateOfJob(gate, jobNamed(gate, 'web'))).toEqual({ ...gate, jobs: undefined, steps: WEB.steps });
  expect(jobNamed(gateWith({ jobs: undefined }), 'web')).toBeUndefined();
  expect(inputsOf(gate, API)).toEqual(API.inputs);
  expect(inputsOf(gateWith({ runner: OUTSIDE }), API)).toEqual([...API.inputs, ...WORKFLOW_PATHS]);
});

test('a path is untested unless a job sees it or a plain step runs for it', () => {
  const paths = ['src/a', 'web/b', 'api/README.md', 'notes'];

  expect(stepsSeeing(gateWith(), paths).map(({ name }) => name)).toEqual(['lint', 'test-web']);
  expect(untestedPaths(gateWith(), paths)).toEqual(['api/README.md', 'notes']);
  expect(untestedPaths(gateWith({ jobs: undefined }), ['web/b'])).toEqual(['web/b']);
  expect(untestedPaths(gateWith({ steps: [step('all')] }), paths)).toEqual([]);
});

test('one secret file among others is a secret, and an outside CI gets no early run unasked', () => {
  const copyFiles = [false, true].map((secret) => ({ from: '/keys/one', to: `key-${secret}`, secret }));
  const needs = (gate: GateSettings) => needsSecret(gate, gate.steps);

  expect([needs(gateWith({ copyFiles })), needs(gateWith({ copyFiles: copyFiles.slice(0, 1) }))]).toEqual([
    true,
    false,
  ]);
  expect(runsEarly(gateWith({ runner: OUTSIDE }))).toBe(false);
});
