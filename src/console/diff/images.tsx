import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Output, Request } from '../../protocol/operations/operations.js';
import { Pending } from '../parts/layout.js';
import type { Query } from '../service/use-query.js';
import { count } from '../wording.js';
import type { PatchedFile } from './attach-patches.js';
import type { DiffSource } from './load-diff.js';
import { loadFile } from './load-file.js';

const TYPES = new Map(
  Object.entries({
    png: 'png',
    jpg: 'jpeg',
    jpeg: 'jpeg',
    gif: 'gif',
    webp: 'webp',
    avif: 'avif',
    bmp: 'bmp',
    ico: 'x-icon',
    svg: 'svg+xml',
  }),
);

function typeOf(path: string): string | undefined {
  return TYPES.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '');
}

export function isImage({ path, kind, oldKind }: PatchedFile): boolean {
  return !!typeOf(path) && [kind, oldKind].every((one) => one !== 'symlink' && one !== 'submodule');
}

/** In an img, an SVG runs no script and loads nothing. */
function Version({ label, request }: { label: string; request: Request<'read_file'> }): VNode {
  const [file, setFile] = useState<Query<Output<'read_file'>>>({});
  const [size, setSize] = useState<string | null>('');
  useEffect(() => {
    const stop = new AbortController();
    loadFile({ ...request, base64: true }, stop.signal).then(
      (data) => setFile({ data }),
      (error) => setFile({ error }),
    );
    return () => stop.abort();
  }, []);
  const { data } = file;
  return (
    <figure>
      <figcaption>
        <strong>{label}</strong> {size} {data && count(data.bytes, 'byte')}
      </figcaption>
      {!data && <Pending query={file} />}
      {size === null && <p class="soft">This is not an image that the browser can draw.</p>}
      {data && size !== null && (
        <img
          alt={label}
          src={`data:image/${typeOf(request.path) ?? 'png'};base64,${data.text}`}
          onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight},`)}
          onError={() => setSize(null)}
        />
      )}
    </figure>
  );
}

export function Images({ file, source: { candidate, since } }: { file: PatchedFile; source: DiffSource }): VNode {
  const path = file.oldPath ?? file.path;
  const before: Request<'read_file'> = since ? { candidate: since, path } : { candidate, path, side: 'base' };
  return (
    <div class="images">
      {file.oldKind && <Version label={since ? `In ${since}` : 'Before'} request={before} />}
      {file.kind && <Version label="After" request={{ candidate, path: file.path }} />}
    </div>
  );
}
