import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { gateRig, writeFiles } from './gate-rig.js';

test.each(['bwrap', 'none'])(
  "with the sandbox %s, a file copied to ~/ is in the run's home and in no cache",
  async (sandbox) => {
    const rig = gateRig(sandbox);
    writeFiles(rig.folder, { npmrc: 'tag=nightly\n' });
    const copyFiles = ['~/.npmrc', '~/.config/app/rc'].map((to) => ({
      from: join(rig.folder, 'npmrc'),
      to,
      secret: false,
    }));
    const caches = ['~/.config/other'];

    const outcome = await rig.run({ run: 'cat ~/.npmrc ~/.config/app/rc; ls', copyFiles, caches });

    expect(outcome.printed).toEqual(['tag=nightly', 'tag=nightly', 'base.txt', 'change.txt']);
    expect((await rig.run({ run: 'find ~ -name rc -o -name .npmrc', caches })).printed).toEqual([]);
  },
);

test.each([
  ['~/.npm/rc', ['~/.npm'], 'into a cache'],
  ['~/../rc', [], 'plain path'],
  ['~/', [], 'plain path'],
  ['~//etc/rc', [], 'plain path'],
])('a copy to %s, with the caches %j, is refused', (to, caches, cause) => {
  const { error } = gateSettings.safeParse({ steps: [], caches, copyFiles: [{ from: '/rc', to }] });

  expect(error?.message).toContain(cause);
});
