import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { lfsObjectIn } from '../../src/git/forge/fetch-lfs.js';
import { gateRig } from './gate-rig.js';
import { jobStories } from './job-stories.js';

jobStories('none');

test('a job whose inputs match nothing runs in an empty folder', async () => {
  const { printed } = await gateRig('none').run('echo $(ls -A) .', { job: { name: 'a', inputs: ['nowhere'] } });

  expect(printed).toEqual(['.']);
});

test('a runner that cuts out other inputs than the service did runs nothing', async () => {
  const rig = gateRig('none');
  const job = { name: 'a', inputs: ['base.txt'], tree: rig.git('rev-parse', `${rig.base}^{tree}`) };

  expect(await rig.run('echo ran', { job })).toMatchObject({ state: 'green', printed: ['ran'] });
  expect(await rig.run('echo ran', { job: { ...job, inputs: ['*'] } })).toMatchObject({
    state: 'unavailable',
    printed: [],
    logTail: expect.stringContaining('Run the same version'),
  });
});

test('a job gets the Git LFS files among its inputs, and needs no other', async () => {
  const pointer = (oid: string) => `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 8\n`;
  const [stored, absent] = ['a'.repeat(64), 'b'.repeat(64)];
  const files = { '.gitattributes': '*.bin filter=lfs\n', 'api/a.bin': pointer(stored), 'web/b.bin': pointer(absent) };
  const rig = gateRig('none', files);
  const object = lfsObjectIn(join(rig.home.root, 'lfs', 'app'), stored);
  mkdirSync(dirname(object), { recursive: true });
  writeFileSync(object, 'content\n');
  const fields = { job: { name: 'api', inputs: ['api'] }, lfsUrl: `file://${rig.folder}/no-store` };

  expect(await rig.run('cat */*.bin; test ! -e .git', fields)).toMatchObject({ state: 'green', printed: ['content'] });
});
