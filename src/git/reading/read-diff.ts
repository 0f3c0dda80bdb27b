import { taskOf } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { CURSOR_BYTES, Cursors, fittingBytes, jsonBytes } from '../../protocol/pages.js';
import { Refusal } from '../../protocol/refusal.js';
import { type FileChange, fileChanges } from './file-changes.js';
import { isWithin, treePath } from './file-names.js';
import { filePatches } from './file-patches.js';
import { generatedIn } from './generated-files.js';
import { type Round, sideOf } from './round.js';
import { requirePaths } from './tree-entries.js';

type Diff = Output<'read_diff'>;

/** About the least that one file takes of a page. */
const FILE_BYTES = 250;
/** A page gets this much of the patch even when a file's names take up all the room. */
const LEAST_PATCH_BYTES = 200;

function requireEarlier(since: Round, round: Round): void {
  const number = ({ candidate }: Round): number => Number(candidate.split('/')[1]);
  if (taskOf(since.candidate) === taskOf(round.candidate) && number(since) <= number(round)) return;
  throw new Refusal('invalid-request', `${since.candidate} is not an earlier round of ${round.candidate}.`);
}

async function changesWithin(gitDir: string, round: Round, paths: string[], since?: Round): Promise<FileChange[]> {
  const earlier = since ? [sideOf(since, 'candidate')] : [];
  await requirePaths(gitDir, [sideOf(round, 'candidate'), sideOf(round, 'base'), ...earlier], paths);
  const changes = await fileChanges(gitDir, round, since);
  if (paths.length === 0) return changes;
  const wanted = new Set(paths);
  return changes.filter(({ name, before }) => isWithin(name, wanted) || (before && isWithin(before.name, wanted)));
}

export async function readDiff(gitDir: string, round: Round, input: Input<'read_diff'>, since?: Round): Promise<Diff> {
  if (since) requireEarlier(since, round);
  const { candidate, base, commit } = round;
  const { asText, filesOnly, pageBytes } = input;
  const paths = (input.paths ?? []).map(treePath);
  const cursors = new Cursors('read_diff', base, commit, since?.candidate, paths, asText, filesOnly);
  let [index = 0, offset = 0] = cursors.read(input.cursor);
  const changes = await changesWithin(gitDir, round, paths, since);
  const generated = await generatedIn(gitDir, round);

  const page: Diff = { candidate, base, commit, totalFiles: changes.length, files: [], patch: '', cursor: null };
  let room = pageBytes - jsonBytes(page) - CURSOR_BYTES;
  const batchSize = Math.ceil(pageBytes / FILE_BYTES);
  for await (const { file: compared, patch } of filePatches(gitDir, changes.slice(index), { batchSize, asText })) {
    const file = { ...compared, generated: generated(compared.path) };
    const rest = filesOnly ? Buffer.alloc(0) : patch.subarray(offset);
    const first = page.files.length === 0 && page.patch === '';
    if (offset === 0) room -= jsonBytes(file) + ','.length;
    if (!first && room < Math.min(rest.length, LEAST_PATCH_BYTES)) return { ...page, cursor: cursors.at(index, 0) };
    const length = fittingBytes(rest, first ? Math.max(room, LEAST_PATCH_BYTES) : room);
    const text = rest.toString('utf8', 0, length);
    if (offset === 0 && (length > 0 || filesOnly)) page.files.push(file);
    page.patch += text;
    if (length < rest.length) return { ...page, cursor: cursors.at(index, offset + length) };
    room -= jsonBytes(text);
    [index, offset] = [index + 1, 0];
  }
  return page;
}
