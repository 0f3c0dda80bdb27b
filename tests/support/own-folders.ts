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
// A sandbox has a /dev of its own, which covers the memory folder.
const mayUseSandbox = /\.(sandbox|servers)\.test\.ts$/.test(file) && !/\/(console\/|installing\.)[^/]+$/.test(file);
const TMPDIR = (!mayUseSandbox && memoryFolder()) || tmpdir();
const home = mkdtempSync(join(TMPDIR, 'landgate-user-'));
setEnv({ ...isolatedEnv(home), TMPDIR });
// Reading these triples the start of each Node process, and only the tests that install Landgate go beyond loopback.
if (!file.endsWith('/installing.servers.test.ts')) delete process.env.NODE_EXTRA_CA_CERTS;
// The worker's huge pages would only slow a process that is small and short-lived.
delete process.env.GLIBC_TUNABLES;

afterAll(() => {
  vi.useRealTimers().unstubAllEnvs().unstubAllGlobals();
  setEnv(inherited);
  rmSync(home, { recursive: true, force: true });
});
