import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { CandidateView } from '../../src/protocol/views.js';
import type { LocalService } from '../local-service.js';
import { approve, reviewAndRaise, type Team, YES_OR_NO } from '../team.js';
import { buildRepository, type Files, totalModule, writeFiles } from './sample-repository.js';
import type { Terminal } from './terminal.js';

const DAY_SECONDS = 86_400;

type Submit = (branch: string, title: string, files: Files) => Promise<CandidateView>;

function submitter(team: Team, terminal: Terminal, project: string): Submit {
  terminal.cwd = terminal.quietly(`landgate workspace open ${project}`).split('\n').at(-1) ?? '';
  return (branch, title, files) => {
    terminal.quietly(`git switch -qc ${branch} origin/main`);
    writeFiles(terminal.cwd, files);
    terminal.quietly(`git add . && git commit -qm '${title}' && git push -q origin ${branch}`);
    return team.coder.call('request_review', { project, branch });
  };
}

async function fillShop(team: Team, submit: Submit): Promise<void> {
  await submit('tax', 'Add sales tax', { 'tax.js': 'exports.tax = (cents) => Math.round(cents * 0.2);\n' });

  const coupons = await submit('coupons', 'Accept coupons', {
    'coupons.js': "exports.discountFor = (coupon) => Number(coupon.replace('SAVE', ''));\n",
  });
  await team.reviewer.call('give_verdict', {
    candidate: coupons.candidate,
    verdict: 'changes',
    reason: 'Look coupons up in a table, and test an unknown one.',
    comments: [{ path: 'coupons.js', line: 1, body: 'Anyone can type SAVE99999.' }],
  });

  const dollars = await submit(
    'dollars',
    'Give totals in dollars',
    totalModule('prices, discount = 0', '(sum - discount) / 100'),
  );
  const landing = team.mergeGate.call('land_work', { ...(await approve(team, dollars)), wait: true });
  await assert.rejects(landing, { code: 'gate-failed' });

  const sale = await submit('sale', 'Announce the sale', { 'banner.txt': 'Everything is 10% off this week.\n' });
  await approve(team, sale);
  await team.person.call('task_hold', { task: sale.task, reason: 'Not before the sale starts.' });
}

/** Its gate is slow, so that one landing stays in the gate and one in the queue without blocking the shop's. */
async function fillWarehouse(team: Team, submit: Submit): Promise<void> {
  for (const [item, count] of Object.entries({ mugs: 40, kettles: 12 })) {
    const candidate = await submit(item, `Stock ${item}`, { [`stock/${item}.txt`]: `${count}\n` });
    await team.mergeGate.call('land_work', await approve(team, candidate));
  }
}

async function askThePerson(team: Team, submit: Submit): Promise<void> {
  const upgrade = await submit('node-22', 'Require Node 22', {
    'package.json': '{ "name": "site", "engines": { "node": ">=22" } }\n',
  });
  assert.equal((await reviewAndRaise(team, upgrade)).route, 'human');

  const question = 'Deploy the shop to production? Discounts have landed, and the gate is green.';
  await team.coder.call('raise_decision', { action: 'deploy', target: 'shop to production', question, ...YES_OR_NO });
  await team.coder.call('send_message', { to: 'human', class: 'BLOCK', body: 'Which coupons should we accept?' });
  await team.cto.call('send_message', {
    to: 'human',
    class: 'RESULT',
    body: 'Discounts landed in their second round.',
  });
}

/** Leaves work in every state that a person can meet. */
export async function stageBusyDay(service: LocalService, team: Team, coder: Terminal): Promise<void> {
  const addProject = async (name: string, run: string): Promise<Submit> => {
    await team.person.call('add_project', {
      name,
      from: await buildRepository(join(service.folder, name), { 'package.json': `{ "name": "${name}" }\n` }),
      peoplePaths: ['package.json'],
      gate: { steps: [{ name: 'test', run }], sandbox: 'none', timeoutSeconds: 2 * DAY_SECONDS },
    });
    return submitter(team, coder, name);
  };

  await fillShop(team, submitter(team, coder, 'shop'));
  await fillWarehouse(team, await addProject('warehouse', `echo 'This gate takes a day.'; sleep ${DAY_SECONDS}`));
  await askThePerson(team, await addProject('site', 'node -p "require(\'./package.json\').name"'));
}
