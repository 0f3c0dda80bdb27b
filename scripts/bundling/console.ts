import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { shipped } from '../../src/protocol/home.js';
import { licences } from './licences.js';

export function bundleConsole(): void {
  const source = shipped('src', 'console');
  const outdir = shipped('dist', 'console');
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = buildSync({
    absWorkingDir: shipped(),
    entryPoints: ['main.tsx', 'styles/style.css', 'index.html', 'icon.svg'].map((file) => join(source, file)),
    entryNames: '[name]',
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    target: ['chrome121', 'firefox122', 'safari17.2'],
    metafile: true,
  });
  writeFileSync(join(outdir, 'licences.txt'), licences(Object.keys(metafile.inputs)));
}
