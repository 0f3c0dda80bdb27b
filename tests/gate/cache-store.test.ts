import { existsSync, mkdtempSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CacheStore } from '../../src/gate/cache-store.js';
import type { GateJob } from '../../src/gate/gate-job.js';
import { scratchFolder } from '../support/team.js';

test('an edition stays while another run copies it, and goes with the next one after that', async () => {
  const root = scratchFolder();
  const store = new CacheStore(join(root, 'caches'), { project: 'app', slot: 0 } as GateJob, root);
  const keep = () => store.keep('cache', mkdtempSync(join(root, 'left-')));
  let shelf = '';
  keep();

  await store.lend('cache', async (edition) => {
    shelf = dirname(edition);
    await store.lend('cache', async () => {});
    keep();
    expect(existsSync(edition)).toBe(true);
  });
  keep();

  expect(readdirSync(shelf)).toEqual([expect.stringMatching(/\.3$/)]);
});
