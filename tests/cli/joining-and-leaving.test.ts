import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { Shell } from '../support/cli.js';
import { scratchFolder, startTeam } from '../support/team.js';

test('a person joins at a terminal by a link, is given more, and leaves', async () => {
  const team = await startTeam();
  const env = { ...isolatedEnv(team.root), LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const admin = new Shell({ cwd: team.root, env });
  const folder = scratchFolder();
  const newcomer = new Shell({ cwd: folder, env: isolatedEnv(folder) });

  const link = await admin.landgate('person', 'invite', 'lead', '--project', 'app', '--access-until', '30d');
  newcomer.write({ file: '' });
  expect((await newcomer.with({ XDG_CONFIG_HOME: join(folder, 'file') }).run('login', link)).status).not.toBe(0);
  const [, saved = ''] =
    /You are lead\. Your login is saved in (.*)\./.exec(await newcomer.landgate('login', link)) ?? [];
  expect(await newcomer.atTerminal().landgate('whoami')).toMatch(/standing +member\s+sees +app/);
  expect((await newcomer.refusal('login', link)).message).toContain('has been used');

  const pasting = newcomer.start('login');
  pasting.child.stdin.end(`${await admin.landgate('person', 'link', 'lead')}\n`);
  expect((await pasting.ended).stdout).toContain('You are lead');

  expect(await admin.landgate('instance', 'set', 'lead', '--admin')).toMatch(/administrator\s+sees +every project/);
  expect(await admin.json('instance', 'set', 'coder', '--owner', 'lead')).toMatchObject({ owner: 'lead' });
  expect(await admin.json('instance', 'set', 'coder', '--project', 'app')).toMatchObject({ owner: 'lead' });
  await admin.landgate('group', 'set', 'payments', 'lead', 'human');
  expect(await admin.landgate('group', 'list')).toMatch(/payments +lead, human/);
  const lead = admin.with({ LANDGATE_TOKEN: JSON.parse(readFileSync(saved, 'utf8')).token });
  await lead.landgate('token', 'create', 'runner', '--expires', '3d', '--label', 'ci');
  await team.submit({ a: 'a' });

  const said = await admin.landgate('person', 'remove', 'lead');
  expect(said).toMatch(/agents ended +coder\s+tasks for human +T-1/);
  expect(said).toMatch(/lead made these tokens.*runner +live .* lead +in 3 days +ci/s);
  expect((await lead.refusal('whoami')).code).toBe('invalid-token');
  expect(await admin.json('instance', 'set', 'coder', '--no-owner')).toMatchObject({ owner: null, left: false });
});
