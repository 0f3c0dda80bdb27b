import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import { watchSyncs } from './sync-spy.js';

test('the name of each pushed ref is on the disk before the push ends', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const heads = join(team.bare.folder, 'refs', 'heads');
  const { hasName } = await watchSyncs();

  await checkout.git('push', 'origin', 'HEAD:refs/heads/one', 'HEAD:refs/heads/deep/two');

  expect([hasName(heads, 'one'), hasName(join(heads, 'deep'), 'two')]).toEqual([true, true]);
  // The folder goes with its last ref.
  expect(await checkout.attempt('push', 'origin', ':deep/two')).toMatchObject({
    ok: true,
    stderr: expect.not.stringContaining('landgate:'),
  });
});
