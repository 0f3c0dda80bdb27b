import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommitId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import { MANIFEST_FILE, type ManifestEntry, parseManifest } from './manifest.js';

export const BASE_FILE = 'base.txt';
export const PATCH_FILE = 'build.patch';

export interface Packet {
  base: CommitId;
  patch: Buffer;
  manifest: ManifestEntry[];
}

/** In Latin-1, since patches and names are bytes in no one encoding, and without a UTF-8 byte order mark. */
async function readPart(folder: string, name: string): Promise<string> {
  const file = join(folder, name);
  const entry = await stat(file).catch(() => undefined);
  if (!entry?.isFile()) {
    throw new Refusal('invalid-packet', `There is no file ${file}.`, {
      next: `A packet is a folder with ${BASE_FILE}, ${PATCH_FILE} and ${MANIFEST_FILE}.`,
    });
  }
  if (entry.size > LIMITS.packetFileBytes) {
    throw new Refusal('limit-exceeded', `${file} is larger than ${LIMITS.packetFileBytes} bytes.`, {
      next: 'Commit the change and submit that.',
    });
  }
  return (await readFile(file, 'latin1')).replace(/^\xef\xbb\xbf/, '');
}

function parseBase(text: string): CommitId {
  const base = text.trim().toLowerCase();
  if (/^[0-9a-f]{40}$/.test(base)) return base as CommitId;
  throw new Refusal('invalid-packet', `${BASE_FILE} does not hold one full commit id and nothing else.`, {
    next: `Write it, in UTF-8, with: git rev-parse HEAD > ${BASE_FILE}`,
  });
}

/** No diff ends a header with CRLF, so a patch that does had all its line ends changed when it was saved. */
function asWritten(patch: string): Buffer {
  const converted = /^[^\n]*\r\n/.test(patch);
  const text = converted ? patch.replaceAll('\r\n', '\n') : patch;
  // A binary patch must end with an empty line and any other with a newline, and editors strip both.
  return Buffer.from(`${text}${text.endsWith('\n') ? '' : '\n'}\n`, 'latin1');
}

export async function readPacket(folder: string): Promise<Packet> {
  const base = parseBase(await readPart(folder, BASE_FILE));
  const manifest = parseManifest(await readPart(folder, MANIFEST_FILE));
  return { base, manifest, patch: asWritten(await readPart(folder, PATCH_FILE)) };
}
