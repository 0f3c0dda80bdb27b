import { describe, expect, test } from 'vitest';
import { executable, gitlink, newHistory, numberedLines, roundOf, symlink } from './history.js';

describe('read_file', () => {
  test('reads either side, and follows no symlink', async () => {
    const round = roundOf({ a: 'old\n', gone: 'x' }, { a: '\ufeffnew\r\n', gone: null, link: symlink('/etc/passwd') });

    expect(await round.ask('read_file', { path: './a' })).toMatchObject({
      text: '\ufeffnew\r\n',
      bytes: 8,
      cursor: null,
    });
    expect(await round.ask('read_file', { path: 'a', side: 'base' })).toMatchObject({ text: 'old\n' });
    expect(await round.ask('read_file', { path: 'link' })).toMatchObject({ kind: 'symlink', text: '/etc/passwd' });
    await expect(round.ask('read_file', { path: 'gone' })).rejects.toMatchObject({ code: 'not-found' });
  });

  test('refuses folders and paths outside the tree', async () => {
    const round = roundOf({ 'src/a': '' }, { b: '' });

    for (const path of ['src', '.', '/etc/passwd', 'src/../../config']) {
      await expect(round.ask('read_file', { path })).rejects.toMatchObject({ code: 'invalid-request' });
    }
  });

  test('says what a binary file or a submodule is', async () => {
    const round = roundOf({ a: '' }, { a: 'x\0y', m: gitlink('3'.repeat(40)) });

    expect(await round.ask('read_file', { path: 'a' })).toMatchObject({
      binary: true,
      text: '',
      note: expect.stringContaining('as text'),
    });
    expect(await round.ask('read_file', { path: 'a', asText: true })).toMatchObject({ text: 'x\0y' });
    expect(await round.ask('read_file', { path: 'm' })).toMatchObject({ kind: 'submodule' });
  });

  test('starts at any line, and numbers each page', async () => {
    const round = roundOf({ a: '' }, { a: numberedLines(20_000) });

    const pages = await round.pages('read_file', { path: 'a', fromLine: 19_700, pageBytes: 1000 });

    expect(pages[0].line).toBe(19_700);
    expect(pages.map((page) => page.text.split('\n')[0])).toEqual(pages.map((page) => `line ${page.line}`));
    expect(pages.at(-1).text).toMatch(/line 20000\n$/);
    await expect(round.ask('read_file', { path: 'a', fromLine: 20_001 })).rejects.toThrow('ends at line 20000');
  });
});

describe('list_files', () => {
  test('lists a whole tree, one folder or one level', async () => {
    const round = roundOf({ 'src/deep/a': 'abc' }, { 'src/run': executable('x'), top: symlink('src') });
    const list = async (request) => (await round.ask('list_files', request)).files;

    expect(await list({})).toEqual([
      { path: 'src/deep/a', kind: 'file', bytes: 3 },
      { path: 'src/run', kind: 'executable', bytes: 1 },
      { path: 'top', kind: 'symlink', bytes: 3 },
    ]);
    expect(await list({ path: 'src/', recursive: false })).toMatchObject([
      { path: 'src/deep', kind: 'folder', bytes: null },
      { path: 'src/run' },
    ]);
    expect(await list({ side: 'base' })).toMatchObject([{ path: 'src/deep/a' }]);
    expect(await list({ path: 'src/run' })).toMatchObject([{ path: 'src/run' }]);
    await expect(list({ path: 'sr' })).rejects.toMatchObject({ code: 'not-found' });
  });

  test('pages', async () => {
    const names = Array.from({ length: 100 }, (_, index) => `f${index}`).sort();
    const round = roundOf(
      names.map((name) => [name, '']),
      {},
    );

    const pages = await round.pages('list_files', { pageBytes: 1000 });

    expect(pages.flatMap((page) => page.files.map((file) => file.path))).toEqual(names);
  });
});

describe('search_files', () => {
  test('takes plain text or an expression, on either side, and looks past a NUL byte', async () => {
    const round = roundOf({ a: 'old\n' }, { a: 'one\n--a.c\nABC', nul: '\0\nabc\n' });
    const search = async (request) =>
      (await round.ask('search_files', request)).matches.map(({ path, line, text }) => `${path}:${line}:${text}`);

    expect(await search({ pattern: '--a.c' })).toEqual(['a:2:--a.c']);
    expect(await search({ pattern: 'a.c' })).toEqual(['a:2:--a.c']);
    expect(await search({ pattern: '^a.c$', regex: true, ignoreCase: true })).toEqual(['a:3:ABC', 'nul:2:abc']);
    expect(await search({ pattern: 'old' })).toEqual([]);
    expect(await search({ pattern: 'old', side: 'base' })).toEqual(['a:1:old']);
    await expect(search({ pattern: '(', regex: true })).rejects.toMatchObject({ code: 'invalid-request' });
    await expect(search({ pattern: 'a', paths: ['typo'] })).rejects.toMatchObject({ code: 'not-found' });
  });

  test('clips a long line to whole characters around its match, and pages', async () => {
    const round = roundOf({ a: `${'日'.repeat(100_000)}line${'本'.repeat(100_000)}\n` }, { b: numberedLines(60) });

    const [long, ...rest] = (await round.pages('search_files', { pattern: 'line', pageBytes: 1000 })).flatMap(
      (page) => page.matches,
    );

    expect(long).toMatchObject({ clipped: true, text: expect.stringMatching(/^日+line本+$/) });
    expect(rest.map((match) => `${match.text}\n`).join('')).toBe(numberedLines(60));
  });
});

test('list_commits gives the commits above the base, oldest first, and clips a message to its page', async () => {
  const history = newHistory();
  const base = history.commit([], { a: '' }, 'Base');
  const first = history.commit([base], { a: '1' }, 'First\n\nWhy it was done.\n');
  const second = history.commit([first], { a: '2' }, `Second\n\n${numberedLines(1000)}`);
  const third = history.commit([second], { a: '3' }, '');

  const pages = await history.round(base, third).pages('list_commits', { pageBytes: 1000 });

  expect(pages.flatMap((page) => page.commits)).toMatchObject([
    { commit: first, parents: [base], author: 'Ada <ada@example.com>', subject: 'First', body: 'Why it was done.' },
    { commit: second, subject: 'Second', clipped: true, at: '2023-11-14T22:13:23.000Z' },
    { commit: third, subject: '', clipped: false },
  ]);
});

test('a failure of git is thrown, and never passes for an empty answer', async () => {
  const history = newHistory();
  const round = history.round(history.commit([], { a: '' }), '4'.repeat(40));

  await expect(round.ask('list_files')).rejects.toThrow('git ls-tree exited');
  await expect(round.ask('search_files', { pattern: 'a' })).rejects.toThrow('git grep exited');
});
