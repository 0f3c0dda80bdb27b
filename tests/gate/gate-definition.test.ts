import { expect, test } from 'vitest';
import { gateDigest, neededSteps, needsSecret, runsEarly } from '../../src/gate/definition.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';

const step = { name: 'test', run: 'npm test' };
const gate = (settings = {}) => gateSettings.parse({ steps: [step], ...settings });

test('a step with paths is needed only when one of them changes', () => {
  const docs = { name: 'docs', run: 'make docs', paths: ['docs', '**/*.md'] };
  const needed = (...paths) => neededSteps(gate({ steps: [docs, step] }), paths).map(({ name }) => name);

  expect(needed('src/a.ts', 'docs-old/a')).toEqual(['test']);
  expect(needed('src/a.ts', 'docs/deep/a.png')).toEqual(['docs', 'test']);
  expect(needed('src/README.md')).toEqual(['docs', 'test']);
});

test('only the steps that run decide whether a secret is needed', () => {
  const deploy = { name: 'deploy', run: 'true', env: { KEY: { fromEnv: 'KEY' } } };
  const open = gate({ steps: [step, deploy], env: { A: 'a', B: { value: 'b', secret: false } } });
  const withFile = gate({ copyFiles: [{ from: '~/.env', to: '.env' }] });

  expect([open.steps, open.steps.slice(0, 1)].map((steps) => needsSecret(open, steps))).toEqual([true, false]);
  expect([withFile.steps, []].map((steps) => needsSecret(withFile, steps))).toEqual([true, false]);
});

test('the digest changes with whatever could change a verdict, and with nothing else', () => {
  const changes = [
    {},
    { steps: [{ ...step, run: 'true' }] },
    { steps: [{ ...step, paths: ['src'] }] },
    { env: { A: 'a' } },
    { copyFiles: [{ from: '/a', to: 'a' }] },
    { caches: ['a'] },
    { readPaths: ['/a'] },
    { timeoutSeconds: 1 },
    { retries: 1 },
    { sandbox: 'none' },
    { network: false },
  ];

  expect(new Set(changes.map((change) => gateDigest(gate(change)))).size).toBe(changes.length);
  expect(gateDigest(gate({ env: { A: 'a', B: 'b' }, slots: 4, batch: 4, early: false, reuse: false }))).toBe(
    gateDigest(gate({ env: { B: 'b', A: 'a' } })),
  );
});

test('early runs are on by default only in a sandbox', () => {
  const settings = [{}, { early: false }, { sandbox: 'none' }, { sandbox: 'none', early: true }];

  expect(settings.map((each) => runsEarly(gate(each)))).toEqual([true, false, false, true]);
});

test.each([
  [{ sandbox: 'none', network: false }, 'network'],
  [{ caches: ['a', 'a/b'] }, 'caches'],
  [{ caches: ['~/../a'] }, 'caches'],
  [{ caches: ['.git/objects'] }, 'caches'],
  [{ caches: ['a'], copyFiles: [{ from: '/a', to: 'a/.env' }] }, 'copyFiles'],
  [{ copyFiles: [{ from: '/a', to: '../a' }] }, 'copyFiles'],
])('%j is refused at %s', (settings, key) => {
  expect(gateSettings.safeParse({ steps: [step], ...settings }).error.issues[0].path[0]).toBe(key);
});
