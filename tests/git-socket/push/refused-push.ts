import { expect } from 'vitest';
import type { Checkout, Team } from '../../support/team.js';

/** Every ref but the queue's pins, which come and go by themselves. */
export async function refsOf({ bare }: Pick<Team, 'bare'>) {
  const lines = (await bare.git('for-each-ref')).split('\n');
  return lines.filter((line) => !line.includes('\trefs/queue/')).join('\n');
}

export async function latestEvent(team: Team, kind: string) {
  return (await team.human.read_trail({ kind, newestFirst: true, limit: 1 })).events[0];
}

/** Pushes, and expects all that a refusal promises: a code, a next step, no changed ref, and an event. Returns what git printed. */
export async function expectRefused(team: Team, checkout: Checkout, args: string[], code: string, actor = 'coder') {
  const [refs, earlier] = await Promise.all([refsOf(team), latestEvent(team, 'action.refused')]);

  const { ok, stderr } = await checkout.attempt('push', ...args);

  const about = `git push ${args.slice(0, 5).join(' ')}\n${stderr.slice(0, 2000)}`;
  expect(ok, about).toBe(false);
  expect(stderr, about).toMatch(new RegExp(`^remote: landgate: ${code}: \\S.*\\nremote: [A-Z]\\w* \\S`, 'm'));
  expect(await refsOf(team), about).toBe(refs);
  const event = await latestEvent(team, 'action.refused');
  expect(event, about).toMatchObject({ actor, body: { code, operation: 'push' } });
  expect(event?.seq, about).toBeGreaterThan(earlier?.seq ?? 0);
  return stderr;
}

/** Writes an object as given, also one that git would not make. */
export async function rawObject(checkout: Checkout, type: string, content: string | Buffer) {
  checkout.write({ '.git/raw-object': content });
  return checkout.git('hash-object', '-w', '--literally', '-t', type, '.git/raw-object');
}

/** Commits a gitlink on HEAD, with no `.gitmodules`. */
export async function commitGitlink(checkout: Checkout, path = 'vendor/lib', target = '1'.repeat(40)) {
  await checkout.git('update-index', '--add', '--cacheinfo', `160000,${target},${path}`);
  await checkout.git('commit', '--quiet', '-m', 'Add a submodule');
  return checkout.git('rev-parse', 'HEAD');
}

/** A commit on HEAD whose tree has a `.git` entry. */
export async function commitWithDotGit(checkout: Checkout) {
  const blob = await rawObject(checkout, 'blob', 'text\n');
  const tree = await rawObject(
    checkout,
    'tree',
    Buffer.concat([Buffer.from('100644 .git\0'), Buffer.from(blob, 'hex')]),
  );
  return checkout.git('commit-tree', tree, '-p', 'HEAD', '-m', 'Add .git');
}

export const manyBranches = (count: number, commit = 'HEAD') =>
  Array.from({ length: count }, (_, index) => `${commit}:refs/heads/many/${index}`);
