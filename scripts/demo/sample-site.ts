import type { Files } from './sample-repository.js';

const manifest = (node: number): string =>
  `${JSON.stringify({ name: 'site', type: 'module', engines: { node: `>=${node}` } }, null, 2)}\n`;

export const SITE: Files = {
  'package.json': manifest(20),
  'lib/login.js': `import { passwordMatches } from './accounts.js';

export function login({ name, password }) {
  if (!passwordMatches(name, password)) return { status: 401 };
  return { status: 200, name };
}
`,
  'lib/accounts.js': `export function passwordMatches(name, password) {
  return name === 'demo' && password === 'demo';
}
`,
  'spec/north-star.md': '# Site\n\nCustomers sign in quickly, and nobody else does.\n',
};

/** A change that a person must decide, since it touches package.json. */
export const LIMIT_LOGINS: Files = {
  'package.json': manifest(22),
  'lib/login.js': `import { passwordMatches } from './accounts.js';
import { mayTry } from './throttle.js';

export function login({ name, password }, now = Date.now()) {
  if (!mayTry(name, now)) return { status: 429 };
  if (!passwordMatches(name, password)) return { status: 401 };
  return { status: 200, name };
}
`,
  'lib/throttle.js': `const LIMIT = 5;
const WINDOW_MS = 60_000;
const attempts = new Map();

/** Counts an attempt, and says whether it is within the limit. */
export function mayTry(name, now) {
  const recent = (attempts.get(name) ?? []).filter((at) => now - at < WINDOW_MS);
  attempts.set(name, [...recent, now]);
  return recent.length < LIMIT;
}
`,
  'test/login.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { login } from '../lib/login.js';

test('the sixth guess in a minute is refused', () => {
  const guess = (now) => login({ name: 'demo', password: 'wrong' }, now).status;
  assert.deepEqual([0, 1, 2, 3, 4, 5].map(guess), [401, 401, 401, 401, 401, 429]);
  assert.equal(guess(120_000), 401);
});
`,
};
