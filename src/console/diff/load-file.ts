import type { Output, Request } from '../../protocol/operations/operations.js';
import { call } from '../service/call.js';

const PAGE_BYTES = 4_000_000;
const LARGEST_MIB = 8;

/** All pages of a file. */
export async function loadFile(request: Request<'read_file'>, signal?: AbortSignal): Promise<Output<'read_file'>> {
  const read = (cursor: string | null): Promise<Output<'read_file'>> =>
    call('read_file', { ...request, cursor, pageBytes: PAGE_BYTES }, signal);
  const file = await read(null);
  if (file.bytes > LARGEST_MIB * 2 ** 20)
    throw new Error(`${file.path} has over ${LARGEST_MIB} MiB. Read it with landgate review file.`);
  while (file.cursor) {
    const { text, cursor } = await read(file.cursor);
    Object.assign(file, { text: file.text + text, cursor });
  }
  return file;
}

export async function loadLines(request: Request<'read_file'>): Promise<string[]> {
  const { text, note, path } = await loadFile(request);
  if (note) throw new Error(`${path} is binary, and has no lines to show.`);
  return text ? text.replace(/\n$/, '').split('\n') : [];
}
