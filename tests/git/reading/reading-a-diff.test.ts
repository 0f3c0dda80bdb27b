import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HUGE_BYTES } from '../../../src/git/reading/file-patches.js';
import { executable, gitlink, newHistory, numberedLines, roundOf, symlink } from './history.js';

const pathsOf = (diff) => diff.files.map((file) => file.path);
const changedLines = (diff) => diff.patch.split('\n').filter((line) => /^[-+](?!-- |\+\+ )/.test(line));

test('each kind of change is named for what it is, in the patch that git itself would print', async () => {
  const round = roundOf(
    {
      edited: 'a\nb\n',
      gone: 'gone\n',
      'old name': numberedLines(20),
      same: numberedLines(9, 'same'),
      script: 'run\n',
      turns: 'text\n',
      link: symlink('a'),
      place: 'a file\n',
    },
    {
      edited: 'a\nc',
      empty: '',
      gone: null,
      'old name': null,
      'new name': `${numberedLines(20)}more\n`,
      same: null,
      same2: numberedLines(9, 'same'),
      script: executable('run\n'),
      turns: symlink('/etc/passwd'),
      link: symlink('b'),
      module: gitlink('1'.repeat(40)),
      'place/inner': 'now a folder\n',
    },
  );

  const diff = await round.ask('read_diff');

  expect(diff.patch).toBe(round.git(['diff-tree', '-p', '-M', '--abbrev=7', round.base, round.commit]));
  expect(diff.files).toMatchObject([
    { path: 'edited', status: 'modified', added: 1, removed: 1, binary: false, note: null },
    { path: 'empty', status: 'added', oldKind: null, added: 0 },
    { path: 'gone', status: 'deleted', kind: null, oldKind: 'file', removed: 1 },
    { path: 'link', status: 'modified', kind: 'symlink' },
    { path: 'module', status: 'added', kind: 'submodule' },
    { path: 'new name', oldPath: 'old name', status: 'renamed', added: 1, removed: 0 },
    { path: 'place', status: 'deleted' },
    { path: 'place/inner', status: 'added' },
    { path: 'same2', oldPath: 'same', status: 'renamed', added: 0 },
    { path: 'script', status: 'modified', oldKind: 'file', kind: 'executable' },
    { path: 'turns', status: 'retyped', oldKind: 'file', kind: 'symlink' },
  ]);
});

test('no attribute or submodule file in the candidate hides a change', async () => {
  const hiding = {
    '.gitattributes': '* -diff binary linguist-generated export-ignore\n',
    '.gitmodules': '[submodule "m"]\n\tpath = m\n\turl = ./m\n\tignore = all\n',
  };
  const round = roundOf({ ...hiding, 'a.js': 'safe()\n' }, { 'a.js': 'steal()\n', m: gitlink('2'.repeat(40)) });
  round.git(['update-ref', 'HEAD', round.commit]);

  expect(changedLines(await round.ask('read_diff'))).toEqual([
    '-safe()',
    '+steal()',
    `+Subproject commit ${'2'.repeat(40)}`,
  ]);
  expect((await round.ask('search_files', { pattern: 'steal' })).matches).toHaveLength(1);
});

test('a NUL byte in a source file is pointed out, and asText shows the change', async () => {
  const round = roundOf({ 'a.js': 'safe()\n' }, { 'a.js': '//\0\nsteal()\n' });

  const plain = await round.ask('read_diff');
  expect(plain.files).toMatchObject([{ binary: true, note: expect.stringMatching(/NUL byte.*as text/) }]);
  expect(plain.patch).toContain(plain.files[0].note);
  expect(changedLines(await round.ask('read_diff', { asText: true }))).toContain('+steal()');
});

test('a huge file is named with its size and never compared, unless it only moved', async () => {
  const [huge, moved] = ['x\n'.repeat(HUGE_BYTES / 2 + 1), 'y'.repeat(HUGE_BYTES + 1)];
  const round = roundOf({ from: moved }, { huge, from: null, to: moved, 'z.txt': 'small\n' });

  const diff = await round.ask('read_diff', { asText: true });

  expect(diff.files).toMatchObject([
    { path: 'huge', binary: true, note: expect.stringContaining(`${huge.length} bytes`) },
    { path: 'to', status: 'renamed', binary: false, note: null },
    { path: 'z.txt', added: 1 },
  ]);
});

test('odd names survive, and neither a name nor content can forge a header', async () => {
  const names = ['-rf', ':(top)*', 'a\ndiff --git a/x b/x', 'back\\slash', 'tab\there', '日本語 ü.txt'];
  const latin = Buffer.from('dir/caf\xe9', 'latin1');
  const files = [...names, latin, '"quoted"'].map((name) => [name, 'one\rdiff --git a/0 b/0\ndiff --git a/1 b/1\n']);
  const round = roundOf({ keep: '' }, files);
  const shown = [...names, '"dir/caf\\351"', '"\\"quoted\\""'];

  const diff = await round.ask('read_diff');

  expect(pathsOf(diff).sort()).toEqual(shown.toSorted());
  expect(diff.patch.split('\n').filter((line) => line.startsWith('diff --git'))).toHaveLength(shown.length);
  for (const path of shown) {
    expect((await round.ask('read_diff', { paths: [path] })).files).toMatchObject([{ path, added: 2 }]);
    expect((await round.ask('read_file', { path })).text).toMatch(/^one/);
    expect((await round.ask('search_files', { pattern: 'one', paths: [path] })).matches).toMatchObject([{ path }]);
  }
  expect(pathsOf(await round.ask('list_files', { path: 'dir' }))).toEqual(['"dir/caf\\351"']);
  expect(pathsOf(await round.ask('read_diff', { paths: ['dir'] }))).toEqual(['"dir/caf\\351"']);
});

test('paths select files, folders and either name of a rename; one that exists nowhere is refused', async () => {
  const round = roundOf(
    { 'lib/old': numberedLines(9), 'src/same': '' },
    { 'lib/old': null, new: numberedLines(9), 'src/a': 'a', src2: 'b' },
  );
  const within = async (...paths) => pathsOf(await round.ask('read_diff', { paths }));

  expect(await within('./src/')).toEqual(['src/a']);
  expect(await within('lib/old')).toEqual(['new']);
  expect(await within('src', 'src/same')).toEqual(['src/a']);
  expect(await within('src/same')).toEqual([]);
  expect(await within('.')).toHaveLength(3);
  await expect(within('src/*')).rejects.toMatchObject({ code: 'not-found' });
  await expect(within('../x')).rejects.toMatchObject({ code: 'invalid-request' });
});

describe('pages', () => {
  test('of 2,000 files hold each file once and add up to the whole patch', async () => {
    const files = Array.from({ length: 2000 }, (_, index) => [`src/file-${index}.ts`, `export const n = ${index};\n`]);
    const round = roundOf({ keep: '' }, files);

    const pages = await round.pages('read_diff', { pageBytes: 16_000 });
    const list = await round.pages('read_diff', { pageBytes: 64_000, filesOnly: true });

    expect(pages.flatMap(pathsOf)).toEqual(files.map(([name]) => `${name}`).sort());
    expect(pages.map((page) => page.patch).join('')).toBe(
      round.git(['diff-tree', '-p', '--abbrev=7', round.base, round.commit]),
    );
    expect(list.flatMap((page) => page.files)).toEqual(pages.flatMap((page) => page.files));
    expect(list[0]).toMatchObject({ totalFiles: 2000, patch: '' });
  });

  test('lose nothing and split no character, whatever the text and the size', async () => {
    const unit = fc.constantFrom('a', 'é', '日', '😀', '"', '\u0001', '\ufeff', '\r\n', '😀'.repeat(300));
    const content = fc.string({ unit, minLength: 1, maxLength: 20, size: 'max' });
    const property = fc.asyncProperty(
      content,
      content,
      fc.integer({ min: 1000, max: 2000 }),
      async (a, b, pageBytes) => {
        const round = roundOf({ keep: '' }, { a, b });
        const diff = await round.pages('read_diff', { pageBytes });
        const file = await round.pages('read_file', { pageBytes, path: 'a' });
        expect(diff.map((page) => page.patch).join('')).toBe((await round.ask('read_diff')).patch);
        expect(diff.flatMap(pathsOf)).toEqual(['a', 'b']);
        expect(file.map((page) => page.text).join('')).toBe(a);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 10 });
  });

  test('refuse a cursor that is made up, or is from another round or question', async () => {
    const history = newHistory();
    const base = history.commit([], { keep: '' });
    const first = history.round(base, history.commit([base], { a: numberedLines(500) }));
    const second = history.round(base, history.commit([base], { a: numberedLines(501) }), 'T-1/2');
    const { cursor } = await first.ask('read_diff', { pageBytes: 1000 });
    const refusal = { code: 'invalid-request', message: expect.stringContaining('cursor') };

    await expect(first.ask('read_diff', { cursor: 'nonsense' })).rejects.toMatchObject(refusal);
    await expect(first.ask('read_diff', { cursor: `${cursor}9` })).rejects.toMatchObject(refusal);
    await expect(first.ask('read_diff', { cursor, paths: ['a'] })).rejects.toMatchObject(refusal);
    await expect(first.ask('list_files', { cursor })).rejects.toMatchObject(refusal);
    await expect(second.ask('read_diff', { cursor })).rejects.toMatchObject(refusal);
  });
});

describe('since', () => {
  const text = numberedLines(30);

  function twoRounds({ first, tip, second }) {
    const history = newHistory();
    const base = history.commit([], { a: text });
    const earlier = history.round(base, history.commit([base], first));
    const moved = history.commit([base], tip);
    return { earlier, later: history.round(moved, history.commit([moved, earlier.commit], second), 'T-1/2') };
  }

  test('leaves out what the tip brought, also within one file', async () => {
    const mine = (from) => from.replace('line 1\n', 'mine\n');
    const theirs = text.replace('line 15\n', 'theirs\n');
    const { earlier, later } = twoRounds({
      first: { a: mine(text) },
      tip: { a: theirs, other: 'theirs\n' },
      second: { a: `${mine(theirs)}mended\n` },
    });

    expect(changedLines(await later.ask('read_diff', { since: earlier }))).toEqual(['+mended']);
    await expect(earlier.ask('read_diff', { since: later })).rejects.toMatchObject({ code: 'invalid-request' });
    await expect(later.ask('read_diff', { since: { ...earlier, candidate: 'T-2/1' } })).rejects.toMatchObject({
      code: 'invalid-request',
    });
  });

  test('on an unmoved base shows a file that the author dropped', async () => {
    const history = newHistory();
    const base = history.commit([], { a: text });
    const since = history.round(base, history.commit([base], { b: 'b\n', c: 'c\n' }));
    const later = history.round(base, history.commit([base], { b: 'b\n' }), 'T-1/2');

    expect((await later.ask('read_diff', { since, paths: ['c'] })).files).toMatchObject([{ status: 'deleted' }]);
  });

  test('shows how a conflict was mended', async () => {
    const { earlier, later } = twoRounds({ first: { a: 'mine\n' }, tip: { a: 'theirs\n' }, second: { a: 'both\n' } });

    const diff = await later.ask('read_diff', { since: earlier });

    expect(diff.files).toMatchObject([{ path: 'a', note: expect.stringContaining('conflict') }]);
    expect(changedLines(diff)).toEqual(expect.arrayContaining(['-mine', '-theirs', '+both']));
  });

  test('shows that the author kept a file which the tip deleted', async () => {
    const edited = { a: `${text}mine\n` };
    const { earlier, later } = twoRounds({ first: edited, tip: { a: null }, second: edited });

    const diff = await later.ask('read_diff', { since: earlier });

    expect(diff.files).toMatchObject([{ path: 'a', status: 'added', note: expect.stringContaining('kept') }]);
  });
});
