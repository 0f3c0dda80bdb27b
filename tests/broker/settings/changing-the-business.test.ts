import { lstatSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editBusiness } from '../../../src/broker/settings/business-file.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { startTeam, type Team, YES_OR_NO } from '../../support/team.js';
import { roleLike, save, writeRole } from '../home-roles.js';

const textOf = (team: Team) => readFileSync(team.home.business, 'utf8');
const asWindowsSaves = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

async function lastChange(team: Team) {
  const [event] = (await team.human.read_trail({ kind: 'business.changed', newestFirst: true })).events;
  return [event?.actor, ...Object.keys(Object(event?.body.changed))];
}

test('a hand edit is in force at the next call and in the trail; limits narrow and never widen', async () => {
  const team = await startTeam();
  await team.tokenOf('coder');

  team.editBusiness((business) => {
    business.instances.coder.limits = { authority: ['git.push.working', 'review.verdict', 'deploy'] };
  });

  expect(await team.coder.whoami()).toMatchObject({ withinRole: ['git.push.working'], crossRole: [] });
  expect(await outcome(team.coder.send_message({ to: 'pm', class: 'BLOCK', body: 'Stuck' }))).toBe('decision-required');
  expect(await team.pm.explain_action({ instance: 'coder', action: 'message.send' })).toMatchObject({ rule: 'limits' });
  expect(await lastChange(team)).toEqual(['landgate', 'instances.coder']);

  await team.stop();
  team.editBusiness((business) => {
    business.projects.app.gate.env = { PASSWORD: 'hunter2' };
  });
  await team.restart();

  expect(await lastChange(team)).toEqual(['landgate', 'projects.app.gate']);
  expect(JSON.stringify(await team.human.read_trail())).not.toContain('hunter2');
});

test('a bad or missing file leaves the last good one in force, says why, and is not written over', async () => {
  const team = await startTeam();
  const good = textOf(team);
  const bad = good.replace('"arbiters"', '"arbitres"');

  save(team, team.home.business, bad);

  expect(await team.cto.list_instances()).toMatchObject({ arbiters: { technical: 'cto' } });
  const cause = expect.stringContaining('"arbitres"');
  expect((await team.human.show_inbox()).items).toMatchObject([{ kind: 'business', summary: cause }]);
  expect((await team.human.read_trail({ kind: 'business.refused' })).events).toMatchObject([
    { body: { message: cause } },
  ]);
  expect(await outcome(team.human.add_instance({ name: 'ada', role: 'human' }))).toBe('invalid-business');
  expect(textOf(team)).toBe(bad);

  for (const spoil of [
    () => rmSync(team.home.business),
    () => save(team, team.home.business, Buffer.from(`\uFEFF${good}`, 'utf16le')),
  ]) {
    spoil();
    expect((await team.human.show_inbox()).items).toMatchObject([{ summary: expect.stringContaining('be read') }]);
    save(team, team.home.business, good);
    expect(await inbox(team.human)).toEqual([]);
  }

  save(team, team.home.business, bad);
  await expect(team.restart()).rejects.toMatchObject({ code: 'invalid-business', message: cause });
});

test('commands keep a hand edit, in a file that was saved on Windows and lies behind a symlink', async () => {
  const team = await startTeam();
  const kept = join(team.root, 'kept.json');
  save(team, kept, asWindowsSaves(textOf(team).replace('"technical": "cto"', '"technical": "human"')));
  symlinkSync(kept, join(team.root, 'link'));
  renameSync(join(team.root, 'link'), team.home.business);

  await Promise.all(['a', 'b', 'c'].map((name) => team.human.add_instance({ name, role: 'coder' })));
  await team.as('chief-of-staff').set_model({ instance: 'a', model: 'small' });

  const written = JSON.parse(readFileSync(kept, 'utf8'));
  expect(written).toMatchObject({ arbiters: { technical: 'human' }, instances: { b: {}, c: {} } });
  expect(written.instances.a).toEqual({ role: 'coder', model: 'small' });
  expect(lstatSync(team.home.business).isSymbolicLink()).toBe(true);
  expect(await lastChange(team)).toEqual(['chief-of-staff', 'instances.a']);
});

test('a hand edit that is saved while a command edits the file is kept as well', async () => {
  const team = await startTeam();
  let saved = false;

  editBusiness(team.home, (written) => {
    written.instances.commanded = { role: 'coder' };
    if (!saved) team.editBusiness((business) => Object.assign(business.instances, { typed: { role: 'coder' } }));
    saved = true;
  });

  const names = (await team.human.list_instances()).instances.map(({ name }) => name);
  expect(names.slice(-2)).toEqual(['typed', 'commanded']);
});

test("a home's role files add a role and replace a shipped one, until they are removed", async () => {
  const team = await startTeam();
  writeRole(team, 'reviewer', 'reviewer', { withinRole: ['review.verdict'] });
  save(
    team,
    join(team.home.roles, 'releaser.json'),
    asWindowsSaves(roleLike('coder', { withinRole: ['git.push.tag'] })),
  );
  save(team, join(team.home.roles, 'releaser.md'), asWindowsSaves('# releaser\n\nYou tag.\n'));
  save(team, join(team.home.roles, '.releaser.json.swp'), Buffer.from([0xff, 0]));

  await team.human.add_instance({ name: 'tagger', role: 'releaser' });

  expect(await team.as('tagger').whoami()).toMatchObject({ role: 'releaser', withinRole: ['git.push.tag'] });
  expect((await team.pm.list_roles({ role: 'releaser' })).roles).toMatchObject([
    { contract: '# releaser\n\nYou tag.\n' },
  ]);
  expect(await team.reviewer.whoami()).toMatchObject({ withinRole: ['review.verdict'] });

  rmSync(join(team.home.roles, 'reviewer.json'));
  expect(await team.reviewer.whoami()).toMatchObject({ withinRole: ['review.verdict', 'message.send'] });

  writeRole(team, 'releaser', 'coder', { withinRole: ['publish'] });
  expect(await team.as('tagger').whoami()).toMatchObject({ withinRole: ['git.push.tag'] });
  expect(await inbox(team.human)).toEqual(['business business.json']);
});

test('an agent adds the very instance that a person allowed, and a refused edit spends nothing', async () => {
  const team = await startTeam();
  const leaveFor = async (target: string) => {
    const { id } = await team.pm.raise_decision({ ...YES_OR_NO, action: 'role.add', target });
    return (await team.human.resolve_decision({ decision: id, choice: 'yes' })).id;
  };
  const add = (name: string, role: string, decision?: string) =>
    outcome(team.pm.add_instance({ name, role, decision }));
  const [decision, taken] = [await leaveFor('coder-2:coder'), await leaveFor('Coder:coder')];

  expect(await add('coder-2', 'coder')).toBe('decision-required');
  expect(await add('coder-2', 'human', decision)).toBe('decision-mismatch');
  expect(await add('Coder', 'coder', taken)).toBe('already-exists');
  expect(await add('coder-2', 'coder', decision)).toBe('done');

  expect((await team.pm.list_decisions()).decisions).toMatchObject([{ id: taken, state: 'approved' }]);
  expect(await outcome(team.pm.create_token({ instance: 'coder-2' }))).toBe('people-only');
});

test("a token ends with its instance, never becomes a person's, and the last person's cannot be revoked", async () => {
  const team = await startTeam({ instances: { temp: 'coder' } });
  await Promise.all(['temp', 'coder'].map(team.tokenOf));

  team.editBusiness((business) => {
    delete business.instances.temp;
    business.instances.coder.role = 'human';
  });

  expect(await outcome(team.as('temp').whoami())).toBe('invalid-token');
  expect(await outcome(team.coder.whoami())).toBe('invalid-token');
  await team.human.add_instance({ name: 'temp', role: 'maintainer' });
  expect(await outcome(team.as('temp').whoami())).toBe('invalid-token');
  expect(await outcome(team.human.revoke_token({ id: 'K-1' }))).toBe('invalid-request');
  expect(await outcome(team.human.revoke_instance({ instance: 'human' }))).toBe('invalid-request');
  expect(await team.human.whoami()).toMatchObject({ instance: 'human' });
});

test('a name that is removed and written again by hand has no token, but locking every person out can be undone', async () => {
  const team = await startTeam({ instances: { bot: 'coder' } });
  await team.tokenOf('bot');
  team.editBusiness(({ instances }) => delete instances.bot);
  await team.human.whoami();
  team.editBusiness(({ instances }) => (instances.bot = { role: 'maintainer' }));
  expect(await outcome(team.as('bot').whoami())).toBe('invalid-token');

  team.editBusiness(
    (business) => (business.instances = { ...business.instances, human: undefined, ada: { role: 'human' } }),
  );
  expect(await outcome(team.human.whoami())).toBe('invalid-token');
  team.editBusiness(({ instances }) => (instances.human = { role: 'human' }));
  expect(await outcome(team.human.whoami())).toBe('done');
});
