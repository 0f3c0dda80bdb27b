import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { type LocalGitea, startGitea } from '../../scripts/local-gitea.js';
import { type Files, makeSource, scratchFolder } from '../support/team.js';

/** One Gitea for all the tests of a file. */
export function useGitea() {
  const folder = mkdtempSync(join(tmpdir(), 'landgate-gitea-'));
  let gitea: LocalGitea;
  beforeAll(async () => {
    gitea = await startGitea(folder);
  });
  afterAll(async () => {
    await gitea?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  /** A private repository of `owner`, and a checkout that pushes to it. */
  return async function newRepository(name: string, files?: Files) {
    const { owner } = gitea;
    await owner.api('POST', '/user/repos', { name, private: true });
    const checkout = await makeSource(join(scratchFolder(), name), files);
    await checkout.git('remote', 'add', 'origin', owner.remote(`owner/${name}`));
    await checkout.git('push', '--quiet', 'origin', 'main');
    return {
      gitea,
      checkout,
      url: `${gitea.url}/owner/${name}.git`,
      path: `/repos/owner/${name}`,
      tip: async () => (await checkout.git('ls-remote', 'origin', 'refs/heads/main')).slice(0, 40),
    };
  };
}
