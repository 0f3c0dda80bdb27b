import { expect, test } from 'vitest';
import { CLIENT_SETTINGS } from '../../src/client/client-files.js';
import { startDesk } from './desk-rig.js';

const MARKED = '<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n';
const refusedFor = (path: string) => ({ code: 'merge-conflict', fields: { paths: [path] } });

test('conflict markers are refused after git add, and after a commit', async () => {
  const { team, work, start, submit, sync, job } = await startDesk();
  await start();
  await job('Ours', { 'README.md': 'ours\n' });
  await team.land(await team.approved({ 'README.md': 'theirs\n' }));
  expect(await sync()).toMatchObject({ state: 'conflicts' });

  await work.git('add', '-A');
  await expect(submit()).rejects.toMatchObject(refusedFor('README.md'));
  await work.git('commit', '--no-edit');
  await expect(submit()).rejects.toMatchObject(refusedFor('README.md'));
  expect(await job('Mend', { 'README.md': 'both\n' })).toMatchObject({ candidate: 'T-1/2' });
});

test('files that rightly hold such lines go through, and new settings of clients stay out', async () => {
  const [tracked = '', fresh = ''] = CLIENT_SETTINGS;
  const attributes = 'sized conflict-marker-size=32\n';
  const { work, start, job, submit } = await startDesk({
    files: { kept: MARKED, old: MARKED, '.gitattributes': attributes, [tracked]: '{}' },
  });
  await start();
  const rightly = { kept: `${MARKED}more\n`, old: null, moved: MARKED, 'a.md': 'Heading\n=======\n' };
  const first = await job('Edit', { ...rightly, [tracked]: '{ }', [fresh]: 'mine' });
  expect(first.added).toEqual(['a.md', 'moved']);
  expect(await work.git('show', `HEAD:${tracked}`)).toBe('{ }');
  expect(await work.git('ls-files', '--others')).toBe(fresh);

  const other = MARKED.replace('ours', 'left');
  await expect(job('Add', { sized: other, fixture: other })).rejects.toMatchObject(refusedFor('fixture'));
  expect(await submit({ message: 'Add', allowMarkers: ['fixture'] })).toMatchObject({ added: ['fixture', 'sized'] });
});
