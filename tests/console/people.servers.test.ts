import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { startSuite } from '../broker/tests/suite-rig.js';
import { outcome } from '../support/outcomes.js';
import { startTeam, YES_OR_NO } from '../support/team.js';
import { commitByHand } from '../upkeep/record-editing.js';
import { answer, button, open, sees, seriousViolations, useChromium } from './browser.js';

const openConsole = useChromium();

const rowOf = (page: Page, name: string) =>
  page.getByRole('row').filter({ has: page.getByRole('rowheader', { name, exact: true }) });

/** Sends the form that is open, and gives the secret that is then shown. */
async function secretFrom(page: Page) {
  await page.locator('dialog [type=submit]').click();
  const secret = await page.getByLabel('Copy it now').inputValue();
  await button(page, 'Close').click();
  return secret;
}

test('on the Team page a person is invited, changed, put in a group and removed', async () => {
  const team = await startTeam();
  const page = await openConsole(team);
  await open(page, 'team/instances');
  await button(page, 'Invite a person').click();
  await page.getByLabel('Name').fill('lead');
  await page.getByLabel('only projects').fill('app');
  const link = await secretFrom(page);

  const theirs = await openConsole(team, { signedIn: false });
  await theirs.goto(link);
  await theirs.reload();
  await button(theirs, 'Join in this browser').waitFor();
  expect(await seriousViolations(theirs)).toEqual([]);
  await button(theirs, 'Join in this browser').click();
  await sees(theirs.locator('.viewer'), 'lead');
  expect(theirs.url()).not.toContain('lgi_');
  await theirs.goto(link);
  await button(theirs, 'Join in this browser').click();
  await sees(theirs, 'has been used or withdrawn');

  await button(rowOf(page, 'lead'), 'Change').click();
  await page.getByLabel('Standing').selectOption('admin');
  await answer(page);
  await sees(rowOf(page, 'lead'), 'administrator');
  await button(rowOf(page, 'coder'), 'Change').click();
  await page.getByLabel('Owner').selectOption('lead');
  await answer(page, { 'only projects': 'app' });
  await sees(rowOf(page, 'coder'), 'of lead');
  await button(page, 'Add a group').click();
  await answer(page, { Name: 'payments', Members: 'lead, human' });
  await sees(rowOf(page, 'payments'), 'lead, human');
  expect(await seriousViolations(page)).toEqual([]);

  await open(theirs, 'team/instances');
  await button(rowOf(theirs, 'runner'), 'New token').click();
  await theirs.getByLabel('Expires').fill('3d');
  const runner = connect({ url: team.url, token: await secretFrom(theirs) });
  expect(await runner('whoami', {})).toMatchObject({ instance: 'runner' });
  await team.submit({ a: 'a' });

  await button(rowOf(page, 'lead'), 'Remove').click();
  await button(page, 'Remove the person').click();
  await sees(page.getByRole('dialog'), /Tasks for human: T-1/);
  await sees(page.getByRole('dialog').getByLabel('Tokens'), 'runner');
  await button(page, 'Close').click();
  await theirs.getByRole('heading', { name: 'Sign in' }).waitFor();
  await button(rowOf(page, 'lead'), 'Bring back').click();
  expect(await secretFrom(page)).toContain('/#/join/');

  await open(page, 'team/tokens');
  const ofRunner = page.getByRole('row').filter({ hasText: 'runner' });
  await sees(ofRunner, 'by lead');
  expect(await seriousViolations(page)).toEqual([]);
  await button(ofRunner, 'Revoke').click();
  await answer(page);
  expect(await outcome(runner('whoami', {}))).toBe('invalid-token');
});

test('a member is shown none of the controls that are for administrators', async () => {
  const team = await startSuite({ instances: { guest: 'human', worker: 'researcher' } });
  const { human } = team;
  team.editBusiness((business) => {
    Object.assign(business.instances.worker, { command: 'true' });
    business.launch = { instances: ['worker'], sandbox: 'none' };
  });
  await human.set_instance({ instance: 'guest', admin: false });
  await human.set_rule({ project: 'app', rule: { name: 'docs', paths: ['docs'] } });
  await human.set_group({ group: 'payments', members: ['guest'] });
  team.clockFails();
  await team.tryTip();
  const work = await team.submit({ a: 'a' });
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });
  const merge = await team.raise(work);
  const adding = await team.coder.raise_decision({ ...YES_OR_NO, action: 'role.add', target: 'boss:human' });
  await (await team.clone('human')).script('git tag v1 && git push --quiet origin v1');
  await commitByHand(team.bare, 'By hand');
  await human.list_projects();

  const pages: [path: string, drawn: string, controls: string[]][] = [
    [`decisions/${merge.id}`, `Approve ${work.candidate}`, ['Waive the gate…']],
    [`decisions/${adding.id}`, 'Refuse', [`Approve ${adding.id}`]],
    ['queue', 'v1', ['Reconcile', 'Settings…', 'Suggest jobs…', 'Remove the project…', 'Remove']],
    ['tests', 'suite > clock', ['Quarantine']],
    ['team/rules', 'docs', ['Add a rule', 'Switch all off', 'Change', 'Remove']],
    ['team/runs', 'runs when it is launched', ['Switch all off', 'Switch off', 'Launch']],
    ['team/instances', 'payments', ['Invite a person', 'Add a group', 'Change', 'Remove', 'Revoke', 'New token']],
  ];
  const [admins, members] = [await openConsole(team), await openConsole(team, { person: 'guest' })];
  for (const [path, drawn, controls] of pages) {
    const control = (page: Page, name: string) => page.locator('main button', { hasText: RegExp(`^${name}.?$`) });
    for (const page of [members, admins]) {
      await open(page, path);
      if (path === 'queue') await page.getByText('Tags of app').click();
      await sees(page.locator('main'), drawn);
    }
    for (const name of controls) await control(admins, name).first().waitFor();
    for (const name of controls) expect.soft(await control(members, name).count(), `${name} on ${path}`).toBe(0);
  }
  await button(rowOf(members, 'guest'), 'New link').waitFor();
  await human.set_instance({ instance: 'worker', owner: 'guest' });
  await open(members, 'team/runs');
  for (const name of ['Launch', 'Switch off']) await button(members, name).waitFor();
});
