import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from '../../src/git/start-git.js';
import { LANDGATE } from '../local-service.js';
import type { Figure } from './figure.js';
import { interleave, run } from './measure.js';
import { Project } from './project.js';

/** From the call of `try_gate` to its answer. */
export function gate(): Promise<Figure[]> {
  return Project.with({ gate: { steps: [{ name: 'test', run: 'true' }] } }, async ({ service, sample }) => {
    const tryGate = async (): Promise<void> => {
      const { state } = await service.person.call('try_gate', { project: 'app', wait: true });
      if (state !== 'green') throw new Error(`The gate is ${state}.`);
    };
    const { landgate, checkout } = await interleave(20, {
      landgate: () => ({ work: tryGate, settleMs: 300 }),
      checkout: () => {
        const folder = mkdtempSync(join(service.folder, 'checkout-'));
        const env = { GIT_WORK_TREE: folder, GIT_INDEX_FILE: `${folder}.index` };
        return { work: () => runGit(sample.gitDir, ['read-tree', '-u', '--reset', 'main'], { env }) };
      },
    });
    const reference = { name: 'git read-tree -u', value: checkout };
    return [{ what: 'A sandboxed gate of true', unit: 'ms', value: landgate, reference, most: 2 }];
  });
}

export function startUp(): Promise<Figure[]> {
  return Project.with({}, async ({ service, team }) => {
    const options = {
      cwd: service.folder,
      env: {
        PATH: process.env.PATH,
        HOME: service.folder,
        LANDGATE_URL: service.url,
        LANDGATE_TOKEN: team.coder.token,
      },
    };
    const { landgate, node } = await interleave(30, {
      landgate: () => ({ work: () => run(process.execPath, [LANDGATE, 'whoami'], options) }),
      node: () => ({ work: () => run(process.execPath, ['-e', ''], options) }),
    });
    const reference = { name: 'bare node', value: node };
    return [{ what: 'landgate whoami', unit: 'ms', value: landgate, reference, most: 2 }];
  });
}
