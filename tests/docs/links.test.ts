import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';

const withoutCodeBlocks = (page: string) => page.replaceAll(/^ *```.*?^ *```/gms, '');

/** As GitHub names them: a repeated heading gets -1, -2 and so on. */
function anchorsOf(page: string): string[] {
  const names = [...withoutCodeBlocks(page).matchAll(/^#+ (.*)/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name}-${earlier}`;
  });
}

function brokenLinks(file: string, page: string): string[] {
  const prose = withoutCodeBlocks(page).replaceAll(/`[^`]*`/g, '');
  const links = [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link = '']) => link);
  return [...new Set(links)].filter((link) => {
    const [path, anchor] = link.split('#');
    if (!path) return !anchorsOf(page).includes(anchor ?? '');
    const target = shipped(dirname(file), path);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(readFileSync(target, 'utf8')).includes(anchor));
  });
}

test('every relative link and anchor in the README and the manual leads somewhere', () => {
  const manual = readdirSync(shipped('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name));
  expect(manual).toContain('docs/reference/operations.md');

  const broken = ['README.md', 'CONTRIBUTING.md', ...manual].flatMap((file) =>
    brokenLinks(file, readFileSync(shipped(file), 'utf8')).map((link) => `${file}: ${link}`),
  );

  expect(broken).toEqual([]);
});

test('a missing file or heading is found, and code and other sites are left alone', () => {
  const page = [
    "## Git's `gc`",
    "## Git's `gc`",
    '[a](#gits-gc) [b](#gits-gc-1) [c](#gits-gc-2) [d](#comment)',
    '[e](glossary.md#glossary) [f](glossary.md#nothing) ![g](nothing.png) [h](../LICENSE)',
    '[i](https://example.com/nothing) `[j](code.md)`',
    '```sh\n# comment\n[k](block.md)\n```',
  ].join('\n');

  expect(brokenLinks('docs/page.md', page)).toEqual(['#gits-gc-2', '#comment', 'glossary.md#nothing', 'nothing.png']);
});
