import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import type { CommandGroup } from '../../src/cli/command-groups.js';
import { shipped } from '../../src/protocol/home.js';
import { licences } from './licences.js';

const OPTIONS = {
  absWorkingDir: shipped(),
  entryPoints: ['src/cli/main.ts'],
  bundle: true,
  platform: 'node',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
  define: { 'import.meta.url': 'moduleUrl' },
  metafile: true,
} satisfies BuildOptions;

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

async function commandsOf(file: string): Promise<string[]> {
  const program = new Command();
  const built = shipped(file.replace(/^src(.*)\.ts$/, 'dist$1.js'));
  const group: Awaited<ReturnType<CommandGroup['load']>> = await import(pathToFileURL(built).href);
  group.register(program);
  return program.commands.map((command) => command.name());
}

/**
 * Writes the bundles that bin/landgate.js starts: whole.cjs has every command and loads packages as it needs them, and
 * each group of commands that only call the service has a small one, which quick-commands.json names for each command.
 * The modules must be in dist/ already.
 */
export async function bundleCommandLine(): Promise<void> {
  const { metafile: whole } = await build({
    ...OPTIONS,
    outfile: 'dist/cli/whole.cjs',
    packages: 'external',
    // A package that is loaded late may be an ES module, which Node cannot require before 20.19.
    supported: {},
  });
  const groups = whole.inputs['src/cli/command-groups.ts']?.imports ?? [];
  const bundles: Record<string, string> = {};
  const bundleAlone = async (group: (typeof groups)[number]): Promise<string[]> => {
    const bundle = `quick-${basename(group.path, '.ts')}.cjs`;
    const { metafile } = await build({
      ...OPTIONS,
      outfile: `dist/cli/${bundle}`,
      external: groups.filter((other) => other !== group).flatMap(({ original }) => original ?? []),
      minifyWhitespace: true,
      lineLimit: 200,
    });
    for (const command of await commandsOf(group.path)) bundles[command] = bundle;
    return Object.keys(metafile.inputs);
  };
  const inputs = await Promise.all(groups.filter(({ path }) => isLight(whole, path)).map(bundleAlone));
  writeFileSync(shipped('dist', 'cli', 'quick-commands.json'), JSON.stringify(Object.entries(bundles)));
  writeFileSync(shipped('dist', 'cli', 'quick-licences.txt'), licences([...new Set(inputs.flat())]));
}
