import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LANDGATE } from '../../scripts/local-service.js';
import { moveApart } from '../stories/faults/fault-rig.js';
import { startTeam } from '../support/team.js';

/** A number that no account has. */
const OWNER = 61_003;
const IS_ROOT = process.getuid?.() === 0;

function asRoot(...command: string[]) {
  const [program = '', ...args] = IS_ROOT ? command : ['sudo', '--non-interactive', ...command];
  return execFileSync(program, args, { encoding: 'utf8' }).trim();
}

test("another user's repository is imported and mirrored to, runs none of its hooks, and says when its modes forbid", async () => {
  const team = await startTeam();
  const [theirs, witness] = [join(team.root, 'their app.git'), join(team.root, 'ran')];
  await team.source.git('clone', '--quiet', '--bare', '--no-local', '.', theirs);
  writeFileSync(join(theirs, 'hooks/pre-receive'), `#!/bin/sh\ntouch ${witness}\n`, { mode: 0o755 });
  asRoot('chown', '-R', `${OWNER}:${OWNER}`, theirs);
  onTestFinished(() => void asRoot('rm', '-rf', theirs));
  const { commit } = await team.land(await team.approved({ a: 'a' }));
  // Without these capabilities, the modes of files bind root too.
  const bound = IS_ROOT ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const { human } = await moveApart(team, { command: ['env', ...bound, process.execPath, LANDGATE] });
  const add = (name: string, from: string) =>
    human('add_project', { name, from, gate: { steps: [], sandbox: 'none' } });
  const sync = async () => JSON.stringify(await human('sync_mirror', { project: 'app' }).catch(String));

  asRoot('chmod', '700', theirs);
  await expect(add('closed', theirs)).rejects.toThrow(`may not read ${theirs}, which user ${OWNER} owns`);

  asRoot('chmod', '-R', 'a+rX', theirs);
  await add('by-path', theirs);
  await add('by-url', `file://${encodeURI(theirs)}`);
  await human('set_forge', { project: 'app', mirror: { url: theirs, pollSeconds: 3600 } });
  expect(await sync()).toContain(`may not write ${theirs}/objects, which user ${OWNER} owns`);

  asRoot('chmod', '-R', 'a+w', theirs);
  expect(await sync()).toContain('"state":"current"');
  expect(asRoot('cat', join(theirs, 'refs/heads/main'))).toBe(commit);
  expect(existsSync(witness)).toBe(false);
});
