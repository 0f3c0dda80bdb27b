import type { Input, Output } from '../../protocol/operations/operations.js';
import { CURSOR_BYTES, Cursors, fittingBytes, jsonBytes } from '../../protocol/pages.js';
import { Refusal } from '../../protocol/refusal.js';
import { treePath } from './file-names.js';
import { NEWLINE, NUL, readGit } from './git-output.js';
import { NUL_NOTE } from './notes.js';
import { type Round, sideOf } from './round.js';
import { findEntries, missingPath } from './tree-entries.js';

/** Git calls a file binary when it finds a NUL byte this early. */
const BINARY_PROBE_BYTES = 8000;
/** A page gets this much text even when its path takes up all the room. */
const LEAST_TEXT_BYTES = 200;

export async function readFile(gitDir: string, round: Round, input: Input<'read_file'>): Promise<Output<'read_file'>> {
  const side = sideOf(round, input.side);
  const path = treePath(input.path);
  const entry = (await findEntries(gitDir, side, [path])).get(path);
  if (path === '' || entry?.kind === 'folder') {
    throw new Refusal('invalid-request', `${input.path} is a folder.`, { next: 'See what it holds with list_files.' });
  }
  if (!entry) throw missingPath(path, side);

  const cursors = new Cursors('read_file', side.commit, path, ...(input.base64 ? ['base64'] : []));
  let [offset = 0, line = 1] = cursors.read(input.cursor);
  const file = { path, kind: entry.kind, bytes: entry.bytes ?? 0, binary: false, note: null, line, cursor: null };
  if (entry.kind === 'submodule') return { ...file, text: `Subproject commit ${entry.object}\n` };

  return readGit(gitDir, ['cat-file', 'blob', entry.object], async (output) => {
    const binary = (await output.peek(BINARY_PROBE_BYTES)).includes(NUL);
    if (binary && !input.asText && !input.base64) return { ...file, binary, note: NUL_NOTE, text: '' };

    await output.skip(offset);
    for (; line < input.fromLine; line++) {
      await output.field(NEWLINE, 0);
      if (await output.ended()) throw new Refusal('invalid-request', `${path} ends at line ${line}.`);
    }
    offset = output.position;
    const page = { ...file, binary, line, text: '' };
    const room = Math.max(input.pageBytes - jsonBytes(page) - CURSOR_BYTES, LEAST_TEXT_BYTES);
    const bytes = await output.read(room + 1);
    // Base64 takes three bytes at a time, so pages of whole threes can be joined.
    const length = input.base64 ? Math.min(bytes.length, Math.floor(room / 4) * 3) : fittingBytes(bytes, room);
    const text = bytes.toString(input.base64 ? 'base64' : 'utf8', 0, length);
    const nextLine = line + bytes.toString('latin1', 0, length).split('\n').length - 1;
    return { ...page, text, cursor: length < bytes.length ? cursors.at(offset + length, nextLine) : null };
  });
}
