import { describe, expect, test } from 'vitest';
import { attachPatches } from '../../src/console/diff/attach-patches.js';
import { blocksOf, pairLines } from '../../src/console/diff/blocks.js';
import { endingsMark } from '../../src/console/diff/file-marks.js';
import { highlight } from '../../src/console/diff/highlight.js';
import { tokenize } from '../../src/console/diff/tokens.js';
import { logText } from '../../src/console/parts/log-text.js';

const patchOf = (path, ...hunks) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunks.join('\n')}\n`;
const linesOf = (...hunk) => blocksOf(patchOf('a.ts', ...hunk)).flatMap((block) => block.lines);

describe('a patch is cut into files', () => {
  test('a line of a file cannot pose as the start of the next', () => {
    const first = patchOf('a', '@@ -0,0 +1,2 @@', '+diff --git a/b b/b', '+x\rdiff --git a/b b/b');
    const second = patchOf('b', '@@ -0,0 +1 @@', '+b');
    expect(attachPatches([{}, {}], first + second).map((file) => file.patch)).toEqual([first, second]);
  });

  test('a file that changed its type keeps both of its sections', () => {
    const retyped = patchOf('a', '@@ -1 +0,0 @@', '-text') + patchOf('a', '@@ -0,0 +1 @@', '+target');
    const [a, b] = attachPatches([{ status: 'retyped' }, {}], retyped + patchOf('b', '@@ -0,0 +1 @@', '+b'));
    const texts = ({ patch }) => blocksOf(patch).flatMap((block) => block.lines.map((line) => line.text));
    expect([texts(a), texts(b)]).toEqual([['text', 'target'], ['b']]);
  });
});

describe('lines', () => {
  test('are numbered on each side, also those that look like headers', () => {
    expect(linesOf('@@ -7,2 +9,3 @@', ' a', '--- b', '+++ c', '+@@ -1 +1 @@')).toMatchObject([
      { kind: 'kept', old: 7, new: 9, text: 'a' },
      { kind: 'removed', old: 8, new: undefined, text: '-- b' },
      { kind: 'added', old: undefined, new: 10, text: '++ c' },
      { kind: 'added', new: 11, text: '@@ -1 +1 @@' },
    ]);
  });

  test('of a new file start at 1, and a long hunk loses none between its blocks', () => {
    const added = Array.from({ length: 601 }, (_, index) => `+${index + 1}`);
    const blocks = blocksOf(patchOf('a', '@@ -0,0 +1,601 @@', ...added));
    expect(blocks.length).toBeGreaterThan(1);
    expect(blocks.flatMap((block) => block.lines.map((line) => `+${line.new}`))).toEqual(added);
  });

  test('spell out characters that reorder or hide code', () => {
    expect(linesOf('@@ -0,0 +1 @@', '+a\u202eb\rc')[0].text).toBe('a\\u{202e}b\\u{d}c');
  });

  test('show their endings only where those differ', () => {
    const endings = (...hunk) => linesOf('@@ -1 +1 @@', ...hunk).map((line) => line.ending);
    expect(endings('-a\r', '+b\r')).toEqual([undefined, undefined]);
    expect(endings('-a', '+a\r')).toEqual([undefined, 'CRLF']);
    expect(endings('-a', '+a', '\\ No newline at end of file')).toEqual([undefined, 'no newline']);
  });

  test('stand side by side, with gaps where one side is shorter', () => {
    const pairs = pairLines(linesOf('@@ -1,4 +1,4 @@', '-a', '-b', '+A', ' c', '-d', '+D', '+E'));
    expect(pairs.map((pair) => pair.map((line) => line?.text ?? '_').join(''))).toEqual(['aA', 'b_', 'cc', 'dD', '_E']);
  });
});

test.each([
  [['-a', '+b'], null],
  [['-a\r', '+b\r'], 'CRLF'],
  [['-a\r', '+a'], 'CRLF → LF'],
  [[' a', '+b\r'], 'LF → CRLF and LF'],
  [[' a\r', '+b', '\\ No newline at end of file'], 'CRLF'],
])('the endings of %j are marked as %s', (rows, mark) => {
  expect(endingsMark({ patch: patchOf('a', '@@ -1 +1 @@', ...rows) })).toBe(mark);
});

test('colours and changed words leave the text of each line as it is', () => {
  const lines = linesOf(
    '@@ -1,3 +1,3 @@',
    ' /* a',
    '  b */',
    '-const limit = "<b>" + 1;',
    '+const limit = "<b>" + 20;',
  );
  const tokens = lines.map((line) => tokenize('src/a.ts', lines, highlight).get(line));

  expect(tokens.map((line) => line.map((token) => token.text).join(''))).toEqual(lines.map((line) => line.text));
  expect(tokens[1]).toEqual([{ text: ' b */', scope: 'hljs-comment' }]);
  expect(tokens[3].filter((token) => token.changed)).toEqual([{ text: '20', scope: 'hljs-number', changed: true }]);
});

test('a log loses its colours and redrawn progress, and shows any other control character', () => {
  expect(logText('\x1b[32mok\x1b[0m\r\n10%\r100%\nbell\x07')).toBe('ok\n100%\nbell\\u{7}');
});

test('characters that take no room are spelled out in a line', () => {
  const [block] = blocksOf('--- a/x\n+++ b/x\n@@ -1 +1 @@\n-admin\n+\ufeffad\u200bmin\u{e0041}\n');

  expect(block?.lines.map((line) => line.text)).toEqual(['admin', '\\u{feff}ad\\u{200b}min\\u{e0041}']);
});

test.each([
  ['a direction mark', 'a\u200fb', 'a\\u{200f}b'],
  ['a joiner inside a name', 'ad\u200dmin', 'ad\\u{200d}min'],
  ['a soft hyphen and a filler', 'a\u00adb\uffa0', 'a\\u{ad}b\\u{ffa0}'],
  ['data in variation selectors', '`\u{e0158}\ufe03`', '`\\u{e0158}\\u{fe03}`'],
  ['data behind an emoji', '❤\ufe0f\ufe0f', '❤\\u{fe0f}\\u{fe0f}'],
  ['an emoji of several parts', '❤\ufe0f\u200d🔥', '❤\ufe0f\u200d🔥'],
  ['a Persian word', 'می\u200cرود', 'می\u200cرود'],
])('a line with %s shows all that it holds', (_, text, shown) => {
  expect(linesOf('@@ -0,0 +1 @@', `+${text}`)[0].text).toBe(shown);
});
