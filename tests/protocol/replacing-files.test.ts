import { chmodSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loginFile, saveLogin } from '../../src/client/saved-login.js';
import { credentialFileOf } from '../../src/git/forge/credential-file.js';
import { startTeam } from '../support/team.js';

test('a draft that was left behind gives a secret neither its mode nor its place', async () => {
  const { human, home, root } = await startTeam();
  const files = [home.business, credentialFileOf(home, 'app'), loginFile()];
  const elsewhere = join(root, 'elsewhere');
  writeFileSync(elsewhere, 'Not ours');
  chmodSync(elsewhere, 0o644);
  for (const file of files) {
    mkdirSync(dirname(file), { recursive: true });
    symlinkSync(elsewhere, `${file}.new`);
  }

  await human.set_forge({ project: 'app', lfsUrl: 'http://127.0.0.1:1/lfs', credential: { token: 'secret' } });
  saveLogin({ token: 'secret' });

  expect(files.map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
  expect(readFileSync(elsewhere, 'utf8')).toBe('Not ours');
});
