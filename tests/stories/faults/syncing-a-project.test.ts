import { readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loginFile, saveLogin, saveLoginBeside } from '../../../src/client/saved-login.js';
import { credentialFileOf } from '../../../src/git/forge/credential-file.js';
import { replaceFile } from '../../../src/protocol/replace-file.js';
import { startSigning } from '../../../src/upkeep/verify/signing-key.js';
import { startTeam } from '../../support/team.js';
import { watchSyncs } from './sync-spy.js';

test('a project is on the disk before it is acknowledged, also what git leaves unsynced', async () => {
  const { hasContent, hasName } = await watchSyncs();
  const { home, bare } = await startTeam({ files: { imported: 'by the service' } });

  expect(['HEAD', 'config', 'packed-refs'].filter((name) => !hasContent(join(bare.folder, name)))).toEqual([]);
  expect([hasName(home.repos, 'app.git'), hasName(home.root, 'business.json')]).toEqual([true, true]);
  // For an admin's gc, which writes objects too.
  expect(await bare.git('config', 'core.fsync')).toBe('objects,reference');
});

test('a repository that the service makes or mends by itself is synced too', async () => {
  const team = await startTeam();
  await team.stop();
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'symbolic-ref', 'HEAD', 'refs/heads/elsewhere');
  team.editBusiness(({ projects }) => {
    projects.app.protect = ['main', 'release/*'];
    projects.empty = { gate: { steps: [] } };
  });
  const { hasContent, hasName } = await watchSyncs();

  await team.restart();

  expect(await team.bare.git('symbolic-ref', 'HEAD')).toBe('refs/heads/main');
  expect(hasContent(join(team.bare.folder, 'HEAD'))).toBe(true);
  expect(hasName(join(team.home.repos, 'empty.git'), 'objects')).toBe(true);
});

test("a forge's secrets are on the disk before they are acknowledged, and so is their removal", async () => {
  const { human, home } = await startTeam();
  const { isAsSynced, hasName } = await watchSyncs();
  const folder = join(home.root, 'forge');
  await human.set_forge({ project: 'app', lfsUrl: 'http://127.0.0.1:1/lfs' });

  for (const [change, files] of [
    [{ credential: { token: 'secret' } }, 1],
    [{ webhookSecret: 'of sixteen letters' }, 2],
    [{ credential: null }, 1],
    [{ webhookSecret: null }, 0],
  ] as const) {
    // This is the draft that a kill leaves.
    if ('credential' in change && !change.credential) writeFileSync(`${credentialFileOf(home, 'app')}.new`, 'secret');
    await human.set_forge({ project: 'app', ...change });
    expect([readdirSync(folder).length, isAsSynced(folder), hasName(home.root, 'forge')]).toEqual([files, true, true]);
  }
});

test('so are a new signing key, a saved login and the files that a client replaces', async () => {
  const { home, root } = await startTeam();
  const { hasContent, hasName, isAsSynced } = await watchSyncs();
  const isOnDisk = (file: string) => hasContent(file) && hasName(dirname(file), basename(file));
  const logins = dirname(loginFile());

  await startSigning(home);
  replaceFile(join(root, 'identity'), 'A token');
  saveLogin({ token: 'first' });
  expect([join(home.root, 'signing-key'), join(root, 'identity'), loginFile()].map(isOnDisk)).toEqual([
    true,
    true,
    true,
  ]);

  saveLoginBeside({ token: 'second' });
  expect([isAsSynced(logins), ...readdirSync(logins).map((name) => hasContent(join(logins, name)))]).toEqual([
    true,
    true,
    true,
  ]);
});
