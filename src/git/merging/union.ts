import { randomInt } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '../../protocol/limits.js';
import { gitLines, gitText, runGit } from '../start-git.js';
import { withScratchFolder } from './scratch-index.js';

/** The texts here are Latin-1, which keeps every byte. */
const BOM = '\xEF\xBB\xBF';
/** Git exits with the number of conflicts, up to this. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, count) => count + 1);

type Three<Item> = [ours: Item, base: Item, theirs: Item];

/** Of a three-way choice, the side that differs from the base. */
export const changedSide = <Item>([ours, base, theirs]: Three<Item>): Item => (ours === base ? theirs : ours);

/** Git's own union also keeps both sides where one has edited or deleted lines, and so brings deleted lines back. */
async function joinInsertions(gitDir: string, texts: string[]): Promise<string | undefined> {
  // Markers of a length that no file can foresee.
  const size = randomInt(40, 400);
  const { stdout } = await withScratchFolder(async (folder) => {
    const files = texts.map((_, index) => join(folder, String(index)));
    await Promise.all(files.map((file, index) => writeFile(file, texts[index] ?? '', 'latin1')));
    const args = ['merge-file', '--stdout', '--zdiff3', `--marker-size=${size}`, ...files];
    return runGit(gitDir, args, { answers: CONFLICT_COUNTS });
  });
  const marker = new RegExp(`^([<|=>])\\1{${size - 1}}[ \\r\\n]`);
  if (texts.some((text) => text.split('\n').some((line) => marker.test(`${line}\n`)))) return undefined;
  const lines = stdout.toString('latin1').split(/(?<=\n)/);
  const kinds = lines.map((line) => marker.exec(line)?.[1]);
  // What the base had at a conflict stands between these two markers.
  if (kinds.some((kind, index) => kind === '|' && kinds[index + 1] !== '=')) return undefined;
  return lines.filter((_, index) => !kinds[index]).join('');
}

/** To git, a byte order mark is a part of the first line, and a line added after a last one with no end edits that one. */
async function joinTexts(gitDir: string, texts: Three<string>): Promise<string | undefined> {
  const lineEnd = texts[0].includes('\r\n') ? '\r\n' : '\n';
  const bare = texts.map((text) => (text.startsWith(BOM) ? text.slice(BOM.length) : text));
  const isOpen = (text: string): boolean => text !== '' && !text.endsWith('\n');
  const joined = await joinInsertions(
    gitDir,
    bare.map((text) => (isOpen(text) ? text + lineEnd : text)),
  );
  if (joined === undefined) return undefined;
  const hasBom = changedSide(texts.map((text) => text.startsWith(BOM)) as Three<boolean>);
  return (
    (hasBom ? BOM : '') + (changedSide(bare.map(isOpen) as Three<boolean>) ? joined.replace(/\r?\n$/, '') : joined)
  );
}

/**
 * Merges two versions of a text file, keeping ours and then theirs wherever both only insert lines. Gives the new blob,
 * or nothing if they conflict in any other way. A file that both sides add has no base.
 */
export async function unionOf(gitDir: string, blobs: Three<string | undefined>): Promise<string | undefined> {
  const input = `${blobs.filter(Boolean).join('\n')}\n`;
  const sizes = await gitLines(gitDir, ['cat-file', '--batch-check=%(objectsize)'], { input });
  if (sizes.some((size) => Number(size) > LIMITS.unionFileBytes)) return undefined;
  const read = async (blob: string | undefined): Promise<string> =>
    blob ? (await runGit(gitDir, ['cat-file', 'blob', blob])).stdout.toString('latin1') : '';
  const texts = (await Promise.all(blobs.map(read))) as Three<string>;
  if (texts.some((text) => text.includes('\0'))) return undefined;
  const joined = await joinTexts(gitDir, texts);
  if (joined === undefined) return undefined;
  return gitText(gitDir, ['hash-object', '-w', '--no-filters', '--stdin'], { input: Buffer.from(joined, 'latin1') });
}
