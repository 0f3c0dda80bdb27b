import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateRig, temporaryFolder, writeFiles } from './gate-rig.js';
import { jobStories } from './job-stories.js';

jobStories('bwrap');

test("a job cannot read another job's secret file, even under a read path", async () => {
  const keys = temporaryFolder();
  writeFiles(keys, { open: 'open\n', secret: 'secret\n' });
  const fields = { job: { name: 'a', inputs: ['*'] }, otherSecretFiles: [join(keys, 'secret')] };

  const { printed } = await gateRig('bwrap').run({ run: `cat '${keys}'/* 2>&-`, readPaths: [keys] }, fields);

  expect(printed).toEqual(['open']);
});
