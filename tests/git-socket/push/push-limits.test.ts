import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { LIMITS } from '../../../src/protocol/limits.js';
import { setLimits } from '../../support/limits.js';
import { startTeam } from '../../support/team.js';
import { expectRefused, manyBranches } from './refused-push.js';

// The stated limits are too large to pass in a quick test.
beforeEach(() => void setLimits(LIMITS, { pushBytes: 2 ** 20, refsPerPush: 20 }));

test('a push past a limit is refused with that limit, and leaves nothing on the disk', async () => {
  const team = await startTeam();
  const checkout = await team.clone();

  const said = await expectRefused(team, checkout, ['origin', ...manyBranches(21)], 'limit-exceeded');
  expect(said).toContain('The push has 21 refs, and the limit is 20.');
  await checkout.git('push', 'origin', ...manyBranches(20));

  await checkout.git('config', 'core.compression', '0');
  await checkout.commit({ big: randomBytes(16 * 2 ** 20) });
  const objects = () => readdirSync(join(team.bare.folder, 'objects'), { recursive: true });
  const before = objects();
  expect(await expectRefused(team, checkout, ['origin', 'HEAD:refs/heads/big'], 'limit-exceeded')).toContain(
    'The push is larger than 1 MiB.',
  );
  expect(objects()).toEqual(before);
});
