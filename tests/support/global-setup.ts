import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildQuickly } from '../../scripts/build-quickly.js';
import { isolatedEnv } from '../../scripts/isolated-env.js';

/** Builds dist/ for the tests that run the real CLI, and gives every test an empty home. Workers inherit it. */
export default async function setup() {
  await buildQuickly();
  const home = mkdtempSync(join(tmpdir(), 'landgate-user-'));
  const env = isolatedEnv(home);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  return () => rmSync(home, { recursive: true, force: true });
}
