import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isolatedEnv } from '../../scripts/isolated-env.js';
import { configFolder, defaultHome, workspacesFolder } from '../../src/protocol/home.js';

test("tests see none of the user's Landgate folders", () => {
  for (const folder of [defaultHome(), workspacesFolder(), configFolder()]) {
    expect(folder).toContain(join(tmpdir(), 'landgate-user-'));
  }
});

test("an isolated environment drops the user's token, folders and git settings", () => {
  const home = mkdtempSync(join(tmpdir(), 'landgate-isolated-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  vi.stubEnv('LANDGATE_TOKEN', 'a-token');
  vi.stubEnv('XDG_DATA_HOME', '/data');
  vi.stubEnv('GIT_CONFIG_PARAMETERS', "'commit.gpgsign=true'");

  const env = isolatedEnv(home);

  expect(Object.keys(env).filter((name) => /^(LANDGATE|XDG)_/.test(name))).toEqual([]);
  expect(execFileSync('git', ['config', '--list', '--name-only'], { cwd: home, env, encoding: 'utf8' })).toBe(
    'user.name\nuser.email\n',
  );
});
