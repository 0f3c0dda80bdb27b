import { writeFileSync } from 'node:fs';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import { COMMAND_GROUPS, type CommandGroup } from '../../src/cli/command-groups.js';
import { shipped } from '../../src/protocol/home.js';
import { licences } from './licences.js';

const OPTIONS = {
  absWorkingDir: shipped(),
  entryPoints: ['src/cli/main.ts'],
  bundle: true,
  platform: 'node',
  metafile: true,
} satisfies BuildOptions;

function moduleOf({ load }: CommandGroup): string {
  return /commands\/[\w-]+/.exec(String(load))?.[0] ?? '';
}

/** Whether the file needs no package but commander, not even lazily. */
function isLight({ inputs }: Metafile, file: string): boolean {
  const reached = new Set([file]);
  for (const next of reached) {
    for (const { path, external } of inputs[next]?.imports ?? []) {
      if (!external) reached.add(path);
      else if (!/^(node:|commander$)/.test(path)) return false;
    }
  }
  return file in inputs;
}

/** Writes the bundle that bin/landgate.js starts for the commands that only call the service, and the list of those. */
export async function bundleQuickCommands(): Promise<void> {
  const graph = await build({ ...OPTIONS, format: 'esm', packages: 'external', write: false });
  const quick = COMMAND_GROUPS.filter((group) => isLight(graph.metafile, `src/cli/${moduleOf(group)}.ts`));
  const { metafile } = await build({
    ...OPTIONS,
    format: 'cjs',
    outfile: 'dist/cli/quick.cjs',
    external: COMMAND_GROUPS.filter((group) => !quick.includes(group)).map((group) => `./${moduleOf(group)}.js`),
    minifyWhitespace: true,
    lineLimit: 200,
    supported: { 'dynamic-import': false },
    banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
    define: { 'import.meta.url': 'moduleUrl' },
  });
  writeFileSync(
    shipped('dist', 'cli', 'quick-commands.json'),
    JSON.stringify(quick.flatMap(({ commands }) => commands)),
  );
  writeFileSync(shipped('dist', 'cli', 'quick-licences.txt'), licences(Object.keys(metafile.inputs)));
}
