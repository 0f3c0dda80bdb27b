import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'better-sqlite3';
import lockfile from 'proper-lockfile';
import { expect, test } from 'vitest';
import { endsOf, MAIN, until } from '../../git-socket/queue/steered-gate.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam } from '../../support/team.js';
import { expectLandedOnce, recorded, wrapGit } from './fault-rig.js';

/** Long enough for a call that does not wait to have acted. On a slow machine it can only miss a fault, never invent one. */
const CHANCE_MS = 400;

test('when the ref update fails, nothing is landed or spent, and the same decision lands later', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const lock = join(team.bare.folder, 'refs/heads/main.lock');
  writeFileSync(lock, '');

  await expect(team.land(work)).rejects.toMatchObject({
    code: 'ref-update-failed',
    message: expect.stringContaining('main.lock'),
  });
  await expectLandedOnce(team, []);

  rmSync(lock);
  await team.land(work);
  await expectLandedOnce(team, [work]);
});

test('whatever git does and then reports, a landing is recorded once', async () => {
  const git = wrapGit();
  const team = await startTeam();
  const faults = {
    'moves the ref and reports failure': 'echo "$request" | ask >/dev/null; exit 1',
    'moves the ref and is killed': 'echo "$request" | ask >/dev/null; kill -9 $$',
    'is killed with the ref locked': ': > "$GIT_DIR/refs/heads/main.lock"; : > "$GIT_DIR/HEAD.lock"; kill -9 $$',
    'does nothing and exits with 0': 'exit 0',
  };
  const works = [];
  for (const [name, lines] of Object.entries(faults)) {
    const work = await team.approved({ [name]: name });
    works.push(work);
    git.misbehave(lines);
    expect(await team.land(work), name).toMatchObject({ state: 'landed' });
    expect(git.misbehaved()).toBe(true);
    await expectLandedOnce(team, works);
  }
});

test('while an intent is open, whatever could change the answer of checkLand waits for its end', async () => {
  const git = wrapGit();
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const { task, candidate, decision, branch } = work;
  const checkout = await team.clone();
  await checkout.commit({ a: 'amended' });
  await checkout.git('push', '--quiet', 'origin', branch);
  git.misbehave('hold');
  const { landing } = await team.land(work, false);
  await git.held();
  const lastEvent = () => recorded(team, 'SELECT max(seq) FROM events');
  const before = lastEvent();

  const reason = 'Too late.';
  const calls = [
    team.cto.revoke_decision({ decision, reason }),
    team.reviewer.give_verdict({ candidate, verdict: 'changes', reason }),
    team.coder.request_review({ project: 'app', branch, task }),
    team.human.task_close({ task, reason }),
    team.human.task_hold({ task, reason }),
    team.human.cancel_landing({ landing }),
    team.human.reconcile({ ...MAIN, choice: 'restore', reason }),
    team.human.pause_branch(MAIN),
  ].map(outcome);
  await setTimeout(CHANCE_MS);
  const meanwhile = lastEvent();
  // An edit does not wait, and cannot undo a landing that has passed its last check.
  team.editBusiness((business) => (business.projects.app.peoplePaths = ['a']));
  await team.human.whoami();
  expect(recorded(team, 'SELECT kind FROM events WHERE seq > ?', ...before)).toEqual(['business.changed']);
  git.letGo();

  expect(meanwhile).toEqual(before);
  expect(await Promise.all(calls)).toEqual([
    'decision-consumed',
    ...Array(4).fill('task-closed'),
    'invalid-request',
    'invalid-request',
    'done',
  ]);
  await expectLandedOnce(team, [work]);
});

test('when the record cannot be written after the ref has moved, nothing can undo the landing, and it is recorded later', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const before = await team.tip();
  const database = new Database(team.home.database);
  database.exec(`CREATE TRIGGER fault BEFORE INSERT ON tips BEGIN SELECT raise(ABORT, 'the disk failed'); END`);

  const { landing } = await team.land(work, false);
  await until(async () => expect(await team.tip()).not.toBe(before));
  await expect(team.cto.revoke_decision({ decision: work.decision, reason: 'No.' })).rejects.toThrow();
  expect(recorded(team, 'SELECT state FROM decisions')).toEqual(['approved']);

  database.exec('DROP TRIGGER fault').close();
  expect(await endsOf(team, [landing])).toEqual(['landed']);
  await expectLandedOnce(team, [work]);
});

test('a landing waits for another program that holds the repository lock', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const release = await lockfile.lock(team.bare.folder, { retries: 20 });

  const landing = team.land(work);
  await setTimeout(CHANCE_MS);
  await expectLandedOnce(team, []);

  await release();
  await landing;
  await expectLandedOnce(team, [work]);
});
