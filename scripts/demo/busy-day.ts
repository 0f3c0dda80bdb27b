import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Request } from '../../src/protocol/operations/operations.js';
import type { CandidateView } from '../../src/protocol/views.js';
import type { LocalService } from '../local-service.js';
import { approve, type Team, YES_OR_NO } from '../team.js';
import { buildRepository, type Files, totalModule, writeFiles } from './sample-repository.js';
import { LIMIT_LOGINS, SITE } from './sample-site.js';
import type { Terminal } from './terminal.js';

const DAY_SECONDS = 86_400;

type Submit = (branch: string, title: string, files: Files) => Promise<CandidateView>;

interface Stage {
  service: LocalService;
  team: Team;
  /** The coder's. */
  terminal: Terminal;
}

function submitter({ team, terminal }: Stage, project: string): Submit {
  terminal.cwd = terminal.quietly(`landgate workspace open ${project}`).split('\n').at(-1) ?? '';
  return (branch, title, files) => {
    terminal.quietly(`git switch -qc ${branch} origin/main`);
    writeFiles(terminal.cwd, files);
    terminal.quietly(`git add . && git commit -qm '${title}' && git push -q origin ${branch}`);
    return team.coder.call('request_review', { project, branch });
  };
}

async function addProject(
  { service, team }: Stage,
  name: string,
  files: Files,
  run: string,
  gate: Partial<Request<'add_project'>['gate']> = {},
): Promise<void> {
  await team.person.call('add_project', {
    name,
    from: await buildRepository(join(service.folder, name), files),
    peoplePaths: ['package.json'],
    gate: { steps: [{ name: 'test', run }], sandbox: 'none', ...gate },
  });
}

async function fillShop(stage: Stage): Promise<void> {
  const { team } = stage;
  const submit = submitter(stage, 'shop');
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

  const { candidate } = await submit('hours', 'List the opening hours', { 'hours.txt': 'Nine to five.\n' });
  await team.reviewer.call('give_verdict', { candidate, verdict: 'approve' });
  await approve(team, await submit('returns', 'Explain returns', { 'returns.txt': 'Within 30 days.\n' }));
  const { task } = await submit('tips', 'Ask for a tip', { 'tips.txt': 'Add 10%?\n' });
  await team.person.call('task_close', { task, reason: 'We take no tips.' });
  // Last, or the coder's next submit would be taken for this task.
  await team.person.call('task_create', { project: 'shop', title: 'Print receipts', assignee: 'coder' });
}

/** Its gate is slow, so that one landing stays in the gate and others in the queue without blocking the shop's. */
async function fillWarehouse(stage: Stage): Promise<void> {
  const { team } = stage;
  const slow = `for shelf in $(seq ${DAY_SECONDS / 5}); do echo "Counted shelf $shelf."; sleep 5; done`;
  await addProject(stage, 'warehouse', { 'README.md': '# Stock\n' }, slow, { timeoutSeconds: 2 * DAY_SECONDS });
  const submit = submitter(stage, 'warehouse');
  for (const [item, count] of Object.entries({ mugs: 40, kettles: 12, teapots: 8 })) {
    const candidate = await submit(item, `Stock ${item}`, { [`stock/${item}.txt`]: `${count}\n` });
    await team.mergeGate.call('land_work', await approve(team, candidate));
  }
}

/** A step that passes only when it is retried, a mirror, and then a branch that someone moves by hand. */
async function fillHandbook(stage: Stage): Promise<void> {
  const { service, team, terminal } = stage;
  const project = 'handbook';
  const tried = join(service.folder, 'tried');
  const flaky = `rm "${tried}" 2>/dev/null || { touch "${tried}"; echo The link checker timed out.; false; }`;
  await addProject(stage, project, { 'README.md': '# Handbook\n' }, flaky, { retries: 1 });
  const upstream = join(service.folder, 'handbook-mirror.git');
  terminal.quietly(`git init -q --bare "${upstream}"`);
  await team.person.call('set_forge', { project, mirror: { url: upstream } });
  const page = await submitter(stage, project)('welcome', 'Welcome new staff', { 'welcome.md': '# Welcome\n' });
  await team.mergeGate.call('land_work', { ...(await approve(team, page)), wait: true });
  await team.person.call('sync_mirror', { project });

  const bare = join(service.folder, 'home', 'repos', `${project}.git`);
  terminal.quietly(`git -C "${bare}" -c core.hooksPath=/dev/null update-ref refs/heads/main main^`);
}

async function failAtTheTip(stage: Stage): Promise<void> {
  await addProject(stage, 'billing', { 'README.md': '# Billing\n' }, 'echo The test certificate has expired.; false');
  await stage.team.person.call('try_gate', { project: 'billing', wait: true });
}

async function askThePerson(stage: Stage): Promise<void> {
  const { team } = stage;
  await addProject(stage, 'site', SITE, 'node --test', { early: true });
  const { spec_commit } = await team.person.call('read_spec', { project: 'site' });
  assert(spec_commit, 'The site has no spec.');
  await team.person.call('confirm_spec', { project: 'site', spec_commit });
  const { task, candidate } = await submitter(stage, 'site')('throttle', 'Limit login attempts', LIMIT_LOGINS);
  await team.reviewer.call('give_verdict', {
    candidate,
    verdict: 'approve',
    reason: 'The limit holds, and the test covers the end of the window.',
    comments: [{ path: 'lib/throttle.js', line: 3, body: 'This is per process. Fine while we run one.' }],
  });
  const { route } = await team.mergeGate.call('raise_decision', {
    action: 'git.merge.protected',
    target: task,
    domain: 'technical',
    question: `Land ${candidate} on main? It allows five login attempts a minute, and asks for Node 22.`,
    project: 'site',
    spec_path: 'spec/north-star.md',
    spec_commit,
    ...YES_OR_NO,
  });
  assert.equal(route, 'human');

  const question = 'Deploy the shop to production? Discounts have landed, and the gate is green.';
  await team.coder.call('raise_decision', { action: 'deploy', target: 'shop to production', question, ...YES_OR_NO });
  await team.coder.call('send_message', { to: 'human', class: 'BLOCK', body: 'Which coupons should we accept?' });
  await team.cto.call('send_message', {
    to: 'human',
    class: 'RESULT',
    body: 'Discounts landed in their second round.',
  });
}

/** A shell command stands where an agent's program would. */
async function launchAnAgent({ service, team }: Stage): Promise<void> {
  const file = join(service.folder, 'home', 'business.json');
  const business = JSON.parse(readFileSync(file, 'utf8'));
  Object.assign(business.instances.pm, { command: 'landgate task list', project: 'shop' });
  business.launch = { instances: ['pm'], sandbox: 'none' };
  writeFileSync(`${file}.new`, JSON.stringify(business, null, 2));
  renameSync(`${file}.new`, file);
  const { run } = await team.person.call('launch', { instance: 'pm' });
  assert.equal((await team.person.call('show_run', { run, wait: true })).state, 'done');
}

/** Leaves work in every state that a person can meet. */
export async function stageBusyDay(service: LocalService, team: Team, terminal: Terminal): Promise<void> {
  for (const fill of [fillShop, fillWarehouse, fillHandbook, failAtTheTip, askThePerson, launchAnAgent])
    await fill({ service, team, terminal });
}
