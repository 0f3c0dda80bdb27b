import type { Output } from '../../protocol/operations/operations.js';
import type { ChangedFile } from '../../protocol/operations/reading.js';
import { call } from '../service/call.js';
import { attachPatches, type PatchedFile } from './attach-patches.js';

export interface DiffSource {
  candidate: string;
  since?: string;
}

/** As much of a diff as has been read. */
export interface Diff {
  listed: ChangedFile[];
  patch: string;
  cursor: string | null;
  totalFiles: number;
  /** Those whose patch is complete. */
  files: PatchedFile[];
}

const PAGE_BYTES = 2_000_000;
const BYTES_AT_ONCE = 16_000_000;

/** Reads to the end, or until the page would hold too much; pass the result back to go on. */
export async function loadDiff(
  request: DiffSource & { paths?: string[]; asText?: boolean },
  earlier?: Diff,
  signal?: AbortSignal,
): Promise<Diff> {
  let { listed = [], patch = '', cursor = null, totalFiles = 0 } = earlier ?? {};
  const enough = patch.length + BYTES_AT_ONCE;
  do {
    const page: Output<'read_diff'> = await call('read_diff', { ...request, cursor, pageBytes: PAGE_BYTES }, signal);
    listed = listed.concat(page.files);
    patch += page.patch;
    ({ cursor, totalFiles } = page);
  } while (cursor && patch.length < enough);
  // The last file of a page may go on in the next one.
  const files = attachPatches(cursor ? listed.slice(0, -1) : listed, patch);
  return { listed, patch, cursor, totalFiles, files };
}

/** A NUL byte makes a file binary, and is also a way to hide code from a reviewer. */
export async function loadAsText(source: DiffSource, file: PatchedFile): Promise<PatchedFile> {
  const { files } = await loadDiff({ ...source, paths: [file.path], asText: true });
  return files.find(({ path }) => path === file.path) ?? file;
}
