import { expect, test } from 'vitest';
import { CodeOwners } from '../../src/protocol/code-owners.js';

test.each([
  ['*', 'a .hidden/b', ''],
  ['*.js', 'a.js src/b.js', 'a.jsx ajs'],
  ['/build/logs/', 'build/logs/a build/logs/x/b', 'build/logs src/build/logs/a'],
  ['docs/*', 'docs/a.md', 'docs/x/a.md src/docs/a.md'],
  ['/*', 'a', 'x/a'],
  ['apps/', 'apps/a src/apps/x/a', 'apps myapps/a'],
  ['/docs', 'docs docs/x/a', 'docs2/a src/docs/a'],
  ['src/pay', 'src/pay/a', 'x/src/pay/a'],
  ['**/logs', 'logs/a build/logs/a', 'catalogs/a'],
  ['/a/**/b', 'a/b a/x/y/b/c', 'a/xb'],
  ['/a/**', 'a/b a/b/c', 'a'],
  ['/a/**/', 'a/b/c', 'a/b'],
  ['a?c', 'abc', 'ac a/c'],
  ['/app/[slug]/(admin)/', 'app/[slug]/(admin)/a', 'app/s/admin/a'],
  [String.raw`/app/\[id\]/\*`, 'app/[id]/*', 'app/[id]/a'],
  ['C#/', 'C#/a', 'C/a'],
  ['Zürich/😀+', 'Zürich/😀+', 'Zürich/😀😀'],
  ['README', 'README', 'readme'],
  ['!a', '', 'a !a'],
])('%s owns “%s” and not “%s”', (pattern, owned, others) => {
  const file = new CodeOwners(`${pattern} @owner`);
  const paths = (text: string) => text.split(' ').filter(Boolean);
  expect([...paths(owned), ...paths(others)].filter((path) => file.lineFor(path))).toEqual(paths(owned));
});

test('the last matching line wins, also one with no owners, whatever the comments and line ends', () => {
  const lines = [
    '# All',
    '*\t@all',
    '',
    '  /apps/ @one  @org/two # @not',
    '/apps/free',
    String.raw`my\ docs/ a@example.test`,
  ];
  for (const end of ['\n', '\r\n', '\r']) {
    const file = new CodeOwners(lines.join(end));
    const found = ['a', 'apps/a', 'apps/free/a', 'my docs/a'].map((path) => file.lineFor(path));
    expect(found.map((line) => [line?.number, line?.owners])).toEqual([
      [2, ['@all']],
      [4, ['@one', '@org/two']],
      [5, []],
      [6, ['a@example.test']],
    ]);
  }
});
