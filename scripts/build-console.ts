import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { shipped } from '../src/protocol/home.js';

const source = shipped('src', 'console');
const outdir = shipped('dist', 'console');

/** The bundle holds copies of libraries and a font, so it carries their licences. */
function licences(inputs: string[]): string {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const texts = [...new Set(folders)].sort().map((folder) => {
    const file = readdirSync(shipped(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file to ship with the console.`);
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(shipped(folder, file), 'utf8')}`;
  });
  return texts.join(`\n${'-'.repeat(80)}\n`);
}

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
