// Runs before each test file. A worker runs many files, and none may see what another left in a folder or a variable.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { memoryFolder } from './memory-folder.js';

function setEnv(env: NodeJS.ProcessEnv) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

const inherited = { ...process.env };
const file = expect.getState().testPath ?? '';
const needsServers = file.endsWith('.servers.test.ts');
// A sandbox has a /dev of its own, which covers the memory folder.
const TMPDIR = (!needsServers && !file.endsWith('.sandbox.test.ts') && memoryFolder()) || tmpdir();
const home = mkdtempSync(join(TMPDIR, 'landgate-user-'));
setEnv({ ...isolatedEnv(home), TMPDIR });
// Reading these triples the start of each Node process, and only tests with outside servers go beyond loopback.
if (!needsServers) delete process.env.NODE_EXTRA_CA_CERTS;

afterAll(() => {
  vi.useRealTimers().unstubAllEnvs().unstubAllGlobals();
  setEnv(inherited);
  rmSync(home, { recursive: true, force: true });
});
