import { expect, test } from 'vitest';
import { isolatedEnv } from '../../../scripts/isolated-env.js';
import { connect } from '../../../src/protocol/client.js';
import { parseInvitationLink } from '../../../src/protocol/invitation-link.js';
import { Shell } from '../../support/cli.js';
import { startTeam } from '../../support/team.js';

const accept = ({ url }: { url: string }) =>
  connect(parseInvitationLink(url) ?? expect.fail(url))('accept_invitation', {});

test("a token from an administrator's link is listed when they leave, since they could have used the link", async () => {
  const team = await startTeam({ instances: { boss: 'human' } });
  const taken = await accept(await team.as('boss').invite_person({ name: 'lead' }));
  await accept(await connect({ url: team.url, token: taken.token })('create_invitation', {}));

  const { madeForOthers } = await team.human.remove_person({ instance: 'boss' });

  expect(madeForOthers).toMatchObject([{ id: taken.id, instance: 'lead', createdBy: 'boss' }]);
});

test('making an administrator a member lists the tokens that they could no longer make', async () => {
  const team = await startTeam({ instances: { boss: 'human' } });
  const boss = team.as('boss');
  await team.human.set_instance({ instance: 'coder', owner: 'boss' });
  await boss.create_token({ instance: 'boss' });
  await boss.create_token({ instance: 'coder' });
  await boss.invite_person({ name: 'lead' });
  await boss.revoke_token({ id: (await boss.create_token({ instance: 'cto' })).id });
  const { id } = await boss.create_token({ instance: 'human' });
  const change = async (standing: object) =>
    (await team.human.set_instance({ instance: 'boss', ...standing })).madeForOthers;

  expect(await change({ admin: true })).toEqual([]);
  expect(await change({ projects: ['app'] })).toMatchObject([{ id }]);
  expect(await change({ admin: true })).toEqual([]);

  const env = { ...isolatedEnv(team.root), LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const said = await new Shell({ cwd: team.root, env }).landgate('instance', 'set', 'boss', '--member');
  expect(said).toMatch(new RegExp(`boss made these tokens.*still work.*${id} +human +live`, 's'));
});
