import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { initHome } from '../../src/server/init-home.js';
import { scratchFolder } from '../support/team.js';

test("a folder with someone's own scratch folder, which the service would empty, is not made a home", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'scratch'));

  await expect(initHome(folder)).rejects.toMatchObject({ code: 'home-invalid' });
  expect(readdirSync(folder)).toEqual(['scratch']);
});
