import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeSource, startTeam } from '../support/team.js';
import { ATTRIBUTES, pointerTo } from './lfs-pointer.js';

test('a project that uses LFS without a store is told so when it is added', async () => {
  const team = await startTeam();
  const warned = async (name: string, attributes: string, more = {}) => {
    const { folder } = await makeSource(join(team.root, name), { 'art/.gitattributes': attributes });
    const added = await team.human.add_project({ name, from: folder, gate: { steps: [], sandbox: 'none' }, ...more });
    return added.warnings.some((warning) => warning.includes('uses Git LFS'));
  };
  expect(await warned('windows', '*.psd filter=lfs\r\n')).toBe(true);
  expect(await warned('comment', '# *.psd filter=lfs\n')).toBe(false);
  expect(await warned('stored', '*.psd filter=lfs\n', { lfsUrl: `${team.url}/store` })).toBe(false);
});

test('no gate runs on pointers, unless the project says that it may', async () => {
  const team = await startTeam({ gate: 'true', files: { ...ATTRIBUTES, 'plain.bin': 'not a pointer' } });
  await team.land(await team.approved({ 'example.txt': pointerTo('only quoted') }));

  const work = await team.approved({ 'art/model.bin': pointerTo('weights') });
  await expect(team.land(work)).rejects.toMatchObject({
    code: 'gate-unavailable',
    message: expect.stringContaining('art/model.bin is a Git LFS pointer, and app has no lfsUrl'),
  });

  team.editBusiness(({ projects }) => Object.assign(projects.app.gate, { lfs: 'pointers' }));
  await expect(team.land(work)).resolves.toMatchObject({ state: 'landed' });
});
