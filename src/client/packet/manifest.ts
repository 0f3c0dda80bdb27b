import { shownPath } from '../../git/reading/file-names.js';
import { Refusal } from '../../protocol/refusal.js';

export const MANIFEST_FILE = 'candidate-manifest.sha256';

export interface ManifestEntry {
  /** In Latin-1, which keeps the bytes of any name. */
  name: string;
  digest: string;
}

/** A path that a change touches. A deleted one has no digest. */
export interface ChangedPath {
  name: string;
  digest?: string;
  symlink: boolean;
}

const PLAIN_LINE = /^(?<digest>[0-9a-f]{64})[ \t][ *]?(?<name>.+)$/is;
const TAGGED_LINE = /^SHA256 ?\((?<name>.+)\) ?= (?<digest>[0-9a-f]{64})$/is;
const ESCAPES = { '\\': '\\\\', '\n': '\\n', '\r': '\\r' };
const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([plain, escaped]) => [escaped, plain]));

function refuse(name: string, says: string, next?: string): never {
  const path = shownPath(Buffer.from(name, 'latin1'));
  throw new Refusal('invalid-packet', `${path} ${says}.`, { path, next });
}

/** Reads what `sha256sum` writes, with or without `--binary` or `--tag`. */
export function parseManifest(text: string): ManifestEntry[] {
  const manifest: ManifestEntry[] = [];
  for (const [index, raw] of text.split(/\r?\n/).entries()) {
    const line = raw.replace(/^[ \t]+/, '');
    if (line === '' || line.startsWith('#')) continue;
    const escaped = line.startsWith('\\');
    const entry = escaped ? line.slice(1) : line;
    const { digest, name } = (PLAIN_LINE.exec(entry) ?? TAGGED_LINE.exec(entry))?.groups ?? {};
    if (!digest || !name || name.includes('\r')) {
      throw new Refusal('invalid-packet', `Line ${index + 1} of ${MANIFEST_FILE} is not a SHA-256 digest and a name.`, {
        next: 'Write it with sha256sum, run in the top folder of the repository, and keep it in UTF-8.',
      });
    }
    const path = (escaped ? name.replace(/\\./g, (pair) => UNESCAPES[pair] ?? pair) : name).replace(/^(\.\/+)+/, '');
    manifest.push({ name: path, digest: digest.toLowerCase() });
  }
  return manifest;
}

export function formatManifest(changed: ChangedPath[]): Buffer {
  const lines = changed.map(({ name, digest }) => {
    const escaped = name.replace(/[\\\n\r]/g, (plain) => ESCAPES[plain as keyof typeof ESCAPES]);
    return digest ? `${escaped === name ? '' : '\\'}${digest}  ${escaped}\n` : '';
  });
  return Buffer.from(lines.join(''), 'latin1');
}

/** Refuses, naming the path, unless the manifest lists exactly the files that the change leaves added or altered. */
export function checkManifest(saved: ManifestEntry[], changed: ChangedPath[]): void {
  const names = new Set(changed.map(({ name }) => name));
  const manifest = new Map<string, string>();
  for (const { name: written, digest } of saved) {
    // Spaces at the end of a line belong to the name only where a changed file has them.
    const name = names.has(written) ? written : written.replace(/(?<![ \t])[ \t]+$/, '');
    if (!names.has(name)) refuse(name, `is in ${MANIFEST_FILE}, but the patch does not change it`);
    if ((manifest.get(name) ?? digest) !== digest) refuse(name, `has two digests in ${MANIFEST_FILE}`);
    manifest.set(name, digest);
  }
  for (const { name, digest, symlink } of changed) {
    const listed = manifest.get(name);
    if (listed === digest) continue;
    if (!listed) refuse(name, `is changed by the patch, but is not in ${MANIFEST_FILE}`);
    if (!digest) refuse(name, `is in ${MANIFEST_FILE}, but the patch removes it`, 'Leave removed names out.');
    const next = symlink ? "A symlink's digest is that of its target's name: readlink -n LINK | sha256sum" : undefined;
    refuse(name, `has the digest ${digest} after the patch, but ${MANIFEST_FILE} says ${listed}`, next);
  }
}
