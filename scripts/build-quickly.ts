import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { shipped } from '../src/protocol/home.js';
import { bundleCommandLine } from './bundling/command-line.js';
import { bundleConsole } from './bundling/console.js';

/** Fills dist/ with all that runs. `npm run build` adds the client's declarations. */
export async function buildQuickly(): Promise<void> {
  const entryPoints = readdirSync(shipped('src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.startsWith('console/'))
    .map((file) => shipped('src', file));
  await build({ entryPoints, outbase: shipped('src'), outdir: shipped('dist'), format: 'esm', target: 'es2023' });
  bundleConsole();
  await bundleCommandLine();
}
