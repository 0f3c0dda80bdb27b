import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { LocalService } from '../local-service.js';
import type { Team } from '../team.js';
import { passASlowJob } from './passing.js';
import { buildRepository, SHOP, totalModule, writeFiles } from './sample-repository.js';
import { styled, Terminal } from './terminal.js';

const scene = (text: string): void => console.log(`\n${styled('bold', text)}\n`);

/** Until the rules have taken the task or declined it. */
async function untilJudged({ person }: Team, task: string): Promise<void> {
  const deadline = Date.now() + 120_000;
  while ((await person.call('explain_task', { task })).outcome === 'waiting') {
    assert(Date.now() < deadline, `No rule has answered for ${task}.`);
    await setTimeout(100);
  }
}

/** Plays a change from first push to landing, then a rule and jobs, with the real CLI and git. It gives the coder's terminal. */
export async function playStory(service: LocalService, team: Team): Promise<Terminal> {
  const person = new Terminal(service, team.person);
  const coder = new Terminal(service, team.coder);
  const reviewer = new Terminal(service, team.reviewer);
  const mergeGate = new Terminal(service, team.mergeGate);
  const cto = new Terminal(service, team.cto);
  const tip = (): string => coder.quietly('git ls-remote origin refs/heads/main').slice(0, 40);

  scene('1. A person puts a repository under guard. Its gate is one check.');
  await buildRepository(join(service.folder, 'shop'), SHOP);
  person.run("landgate project add shop --from ./shop --gate 'node check.js' --sandbox none");

  scene('2. A coder adds discounts, and tries to push straight to main.');
  coder.cwd = coder.run('landgate workspace open shop').split('\n').at(-1) ?? '';
  const start = tip();
  writeFiles(coder.cwd, totalModule('prices, discount', 'sum - discount'));
  coder.run("git switch -qc discounts && git commit -qam 'Take a discount off the total'");
  coder.run('git push origin HEAD:main', { refusal: 'protected-branch' });
  assert.equal(tip(), start, 'The refused push moved main.');

  scene('3. So the coder submits it. The reviewer reads it, misses a bug, and approves.');
  coder.run('landgate submit', { prints: 'T-1/1' });
  reviewer.run('landgate review diff T-1/1', { prints: 'sum - discount' });
  reviewer.run('landgate review approve T-1/1');

  scene('4. merge-gate can land nothing on its own say. It asks, and the cto decides.');
  mergeGate.run('landgate decision raise git.merge.protected T-1 --domain technical', { prints: 'D-1' });
  mergeGate.run('landgate land T-1 --decision D-1', { refusal: 'decision-not-approved' });
  cto.run('landgate decision resolve D-1 yes');

  scene('5. The gate runs on the merge result, and finds the bug. main does not move.');
  mergeGate.run('landgate land T-1 --decision D-1', { refusal: 'gate-failed', prints: 'is NaN' });
  assert.equal(tip(), start, 'The failed gate moved main.');

  scene('6. The coder mends it. The old decision was for the old code, so the new round needs its own.');
  writeFiles(coder.cwd, totalModule('prices, discount = 0', 'sum - discount'));
  coder.run("git commit -qam 'Default to no discount' && landgate submit", { prints: 'T-1/2' });
  mergeGate.run('landgate land T-1 --decision D-1', { refusal: 'candidate-changed' });
  reviewer.run('landgate review approve T-1/2');
  mergeGate.run('landgate decision raise git.merge.protected T-1 --domain technical', { prints: 'D-2' });
  cto.run('landgate decision resolve D-2 yes');

  scene('7. The gate passes, and the change lands.');
  mergeGate.run('landgate land T-1 --decision D-2');
  coder.run('git fetch -q && git log -1 --format=%B origin/main', { prints: 'Landgate-Decision: D-2' });
  assert.equal(coder.quietly('git diff HEAD origin/main'), '', 'main does not hold the approved change.');
  const landed = tip();

  scene('8. One decision, one landing: a second is refused.');
  mergeGate.run('landgate land T-1 --decision D-2', { refusal: 'decision-consumed' });
  assert.equal(tip(), landed, 'The second landing moved main.');

  scene('9. The trail has all of it, refusals included.');
  person.run('landgate trail T-1', { prints: 'decision-consumed' });

  scene('10. The person sets a rule in place of the reviewer. A small change now lands with nobody asked.');
  person.run("landgate project set shop --test-path check.js --set 'reviews=[]'");
  person.run('landgate rules set shop small --max-lines 20');
  coder.quietly('git switch -qc floor origin/main');
  writeFiles(coder.cwd, totalModule('prices, discount = 0', 'Math.max(0, sum - discount)'));
  coder.run("landgate submit -m 'Keep the total above zero'", { prints: 'T-2/1' });
  mergeGate.run('landgate decision raise git.merge.protected T-2 --domain technical');
  await untilJudged(team, 'T-2');
  person.run('landgate explain T-2', { prints: 'rule:small approved' });
  mergeGate.run('landgate land T-2 --decision D-3');

  scene('11. The coder breaks the total, and loosens the check to match. The gate is green, but the rule declines.');
  coder.quietly('git fetch -q && git switch -qc fee origin/main');
  writeFiles(coder.cwd, totalModule('prices, discount = 0', 'Math.max(0, sum - discount) + 99'));
  coder.quietly("sed -i.old 's/=== 750/>= 750/' check.js && rm check.js.old");
  coder.run("git diff -U0 | grep '^[-+] *[a-z]'", { prints: '>= 750' });
  coder.run("landgate submit -m 'Tidy the total'", { prints: 'T-3/1' });
  mergeGate.run('landgate decision raise git.merge.protected T-3 --domain technical');
  await untilJudged(team, 'T-3');
  person.run('landgate task show T-3', { prints: 'The gate passes only with the edits to check.js' });
  person.run('landgate explain T-3', { prints: 'tests-weakened' });
  mergeGate.run('landgate land T-3 --decision D-4', { refusal: 'decision-not-approved' });
  await team.person.call('switch_rules', { on: false });
  await team.person.call('set_project', { project: 'shop', settings: { reviews: null } });

  scene('12. Two approved changes to another project: one to its API, whose job is slow, and then one to its docs.');
  await passASlowJob(service, team, { person, coder, mergeGate });
  return coder;
}
