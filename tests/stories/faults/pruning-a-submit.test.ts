import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder, startTeam } from '../../support/team.js';

test("a submit goes through when an admin's prune takes its trial merge", async () => {
  const team = await startTeam();
  const from = await team.tip();
  await team.land(await team.approved({ a: 'a' }));
  const folder = scratchFolder();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const pruneAfterOneMerge = `#!/bin/sh
case "$*" in *merge-tree*) ;; *) exec '${real}' "$@" ;; esac
'${real}' "$@" || exit
if mkdir '${folder}/pruned' 2>/dev/null; then '${real}' prune; fi
`;
  writeFileSync(join(folder, 'git'), pruneAfterOneMerge, { mode: 0o755 });
  vi.stubEnv('PATH', folder + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await team.submit({ b: 'b' }, { from })).toMatchObject({ candidate: 'T-2/1', warnings: [] });

  expect(existsSync(join(folder, 'pruned'))).toBe(true);
});
