import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyPacket } from '../../../src/client/packet/apply-packet.js';
import { writePacket } from '../../../src/client/packet/export-packet.js';
import { readPacket } from '../../../src/client/packet/read-packet.js';
import { LIMITS } from '../../../src/protocol/limits.js';
import { executable, numberedLines, roundOf, symlink } from '../../git/reading/history.js';

const MANIFEST = 'candidate-manifest.sha256';
const digest = (content) => createHash('sha256').update(content).digest('hex');

async function packetOf(before, after) {
  const round = roundOf(before, after);
  const folder = join(round.gitDir, 'packet');
  await writePacket(round.gitDir, round, folder);
  const read = (name) => readFileSync(join(folder, name), 'latin1');
  return {
    round,
    folder,
    read,
    tree: round.git(['rev-parse', `${round.commit}^{tree}`]).trim(),
    edit: (name, change) => writeFileSync(join(folder, name), change(read(name)), 'latin1'),
    apply: async () => (await applyPacket(round.gitDir, await readPacket(folder))).tree,
  };
}

const plainPacket = () =>
  packetOf(
    { a: 'old\n', gone: 'gone\n', run: 'x\n', same: 'same\n' },
    { a: 'new\n', gone: null, run: executable('x\n'), 'src/b c': 'b\n', z: 'binary\0' },
  );

test('every kind of change survives an export and an apply', async () => {
  const packet = await packetOf({ dos: 'a\r\nb\r\n', from: numberedLines(9), gone: 'gone', turns: 'text', run: 'x' }, [
    ['dos', 'a\r\nc \r\n'],
    ['from', null],
    ['to', numberedLines(9)],
    ['gone', null],
    ['turns', symlink('dos')],
    ['run', executable('x')],
    ['empty', ''],
    ['image', Buffer.alloc(200_000, '\0\xff')],
    ['*new\nline\\', 'odd'],
    [Buffer.from('caf\xe9', 'latin1'), Buffer.from('\xe9\n', 'latin1')],
  ]);

  expect(await packet.apply()).toBe(packet.tree);
  expect(packet.read(MANIFEST)).toContain(`${digest('dos')}  turns\n`);
  expect(packet.read(MANIFEST)).not.toMatch(/from|gone/);
  await expect(writePacket(packet.round.gitDir, packet.round, packet.folder)).rejects.toMatchObject({
    code: 'already-exists',
  });
});

test.each([[[]], [['--binary']], [['--tag']]])('a manifest from sha256sum %j is read, odd names too', async (flags) => {
  const files = { 'a b': '1', ' lead': '2', '*star': '3', 'new\nline': '4', 'back\\slash': '5', 'ü (1) = x': '6' };
  const packet = await packetOf({ keep: '' }, files);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(packet.folder, name), content);
  const sha256sum = (...args) => execFileSync('sha256sum', args, { cwd: packet.folder }).toString('latin1');
  expect(sha256sum('--check', '--quiet', MANIFEST)).toBe('');

  packet.edit(MANIFEST, () =>
    sha256sum(...flags, ...Object.keys(files).map((name, n) => (n % 2 ? `./${name}` : name))),
  );

  expect(await packet.apply()).toBe(packet.tree);
});

test.each([
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with a BOM', (text) => `\xef\xbb\xbf${text}`],
  ['with no final newline', (text) => text.trimEnd()],
  ['with empty lines at the end', (text) => `${text}\n\n`],
  ['with digests in capitals', (text) => text.replace(/^[0-9a-f]{40,64}/gm, (hex) => hex.toUpperCase())],
])('files saved %s work like clean ones', async (_, save) => {
  const packet = await plainPacket();

  for (const name of ['base.txt', 'build.patch', MANIFEST]) packet.edit(name, save);

  expect(await packet.apply()).toBe(packet.tree);
});

test('a manifest may have comments, and spaces after its names', async () => {
  const packet = await packetOf({ keep: '' }, { a: '1', 'ends ': '2' });

  packet.edit(MANIFEST, (text) => `# built by hand\n${text.replace('  a\n', '  a \t\n')}`);

  expect(await packet.apply()).toBe(packet.tree);
});

describe('a packet is refused', () => {
  test.each([
    ['a changed file is left out', 'src/b c', (text) => text.replace(/.*src.*\n/, '')],
    ['a change of mode is left out', 'run', (text) => text.replace(/.*run\n/, '')],
    ['an unchanged file is listed', 'same', (text) => `${text}${digest('same\n')}  same\n`],
    ['a deleted file is listed', 'gone', (text) => `${text}${digest('gone\n')}  gone\n`],
    ['a digest is wrong', 'a', (text) => text.replace(digest('new\n'), digest('other'))],
    ['a file has two digests', 'a', (text) => `${digest('other')}  ./a\n${text}`],
  ])('naming the path, when %s', async (_, path, change) => {
    const packet = await plainPacket();

    packet.edit(MANIFEST, change);

    const refusal = { code: 'invalid-packet', fields: { path }, message: expect.stringMatching(`^${path} `) };
    await expect(packet.apply()).rejects.toMatchObject(refusal);
  });

  const newFile = (path, mode, line) =>
    `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;

  test.each([
    [MANIFEST, () => 'd41d8cd98f00b204e9800998ecf8427e  a\n', 'Line 1 of'],
    ['base.txt', () => 'main\n', 'one full commit id'],
    ['build.patch', (text) => text.replace('-old', '-other'), 'a: patch does not apply'],
    ['build.patch', () => '', 'No valid patches'],
    ['build.patch', () => newFile('../outside', '100644', 'x'), 'invalid path'],
    ['build.patch', () => newFile('.git/hooks/x', '100755', 'x'), 'invalid path'],
    ['build.patch', () => newFile('m', '160000', `Subproject commit ${'1'.repeat(40)}`), 'submodule at m'],
  ])('for a bad %s, with the cause (%#)', async (name, change, cause) => {
    const packet = await plainPacket();

    packet.edit(name, change);

    await expect(packet.apply()).rejects.toMatchObject({ name: 'Refusal', message: expect.stringContaining(cause) });
  });

  test('when a file is too large or missing', async () => {
    const packet = await plainPacket();

    truncateSync(join(packet.folder, 'build.patch'), LIMITS.packetFileBytes + 1);
    await expect(packet.apply()).rejects.toMatchObject({ code: 'limit-exceeded' });
    rmSync(join(packet.folder, 'base.txt'));
    await expect(packet.apply()).rejects.toThrow(/no file .*base\.txt/);
  });
});
