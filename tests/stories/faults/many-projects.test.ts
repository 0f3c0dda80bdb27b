import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LANDGATE } from '../../../scripts/local-service.js';
import { connect } from '../../../src/protocol/client.js';
import { initHome } from '../../../src/server/init-home.js';
import { makeSource, scratchFolder, YES_OR_NO } from '../../support/team.js';
import { serveApart } from './fault-rig.js';

const [PROJECTS, OPEN_FILES] = [25, 256];

test(`${PROJECTS} projects push, submit, gate and land at once, with ${OPEN_FILES} open files allowed`, async () => {
  const root = scratchFolder();
  const { token, home } = await initHome(join(root, 'home'), {});
  const log = join(root, 'log');
  // This sets the hard limit too, to which Node would raise the soft one.
  const limited = `ulimit -n ${OPEN_FILES} && exec "$@"`;
  const service = serveApart(home.root, {
    command: ['sh', '-c', limited, 'sh', process.execPath, LANDGATE],
    log: openSync(log, 'w'),
  });
  const url = String(await service.url);
  const human = connect({ url, token });
  const tokenOf = async (instance: string) => (await human('create_token', { instance })).token;
  const as = async (instance: string) => connect({ url, token: await tokenOf(instance) });
  const [reviewer, mergeGate, cto] = [await as('reviewer'), await as('merge-gate'), await as('cto')];
  const coderToken = await tokenOf('coder');
  const coder = connect({ url, token: coderToken });
  const source = await makeSource(join(root, 'source'));
  const gate = { steps: [{ name: 'test', run: 'test -f work' }], sandbox: 'none' as const };
  const projects = Array.from({ length: PROJECTS }, (_, index) => `p${index}`);
  for (const name of projects) await human('add_project', { name, from: source.folder, gate });
  await source.commit({ work: 'work' });

  const approved = await Promise.all(
    projects.map(async (project) => {
      const remote = `${url.replace('//', `//coder:${coderToken}@`)}/git/${project}.git`;
      await source.git('push', '--quiet', remote, 'HEAD:refs/heads/work');
      const { task, candidate } = await coder('request_review', { project, branch: 'work' });
      await reviewer('give_verdict', { candidate, verdict: 'approve' });
      const raise = { ...YES_OR_NO, action: 'git.merge.protected', target: task, domain: 'technical' } as const;
      const { id: decision } = await mergeGate('raise_decision', raise);
      await cto('resolve_decision', { decision, choice: 'yes' });
      return { task, decision };
    }),
  );
  const landings = await Promise.all(approved.map((work) => mergeGate('land_work', { ...work, wait: true })));

  expect(landings.map(({ state }) => state)).toEqual(projects.map(() => 'landed'));
  expect(readFileSync(log, 'utf8')).not.toContain('EMFILE');
}, 300_000);
