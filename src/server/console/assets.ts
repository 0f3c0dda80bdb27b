import { readdirSync, readFileSync } from 'node:fs';
import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import { shipped } from '../../protocol/home.js';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

export interface Asset {
  type: string;
  etag: string;
  bytes: Buffer;
}

/** The built console, by file name. A request picks from this table and never names a path on disk. */
export function readAssets(): Map<string, Asset> {
  const folder = ['dist', 'console'];
  return new Map(
    readdirSync(shipped(...folder)).map((name) => {
      const bytes = readFileSync(shipped(...folder, name));
      const etag = `"${createHash('sha256').update(bytes).digest('base64url')}"`;
      return [name, { type: TYPES[extname(name)] ?? 'application/octet-stream', etag, bytes }];
    }),
  );
}
