import { writeFileSync } from 'node:fs';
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

async function commandsOf(files: string[]): Promise<string[]> {
  const program = new Command();
  for (const file of files) {
    const built = shipped(file.replace(/^src(.*)\.ts$/, 'dist$1.js'));
    const group: Awaited<ReturnType<CommandGroup['load']>> = await import(pathToFileURL(built).href);
    group.register(program);
  }
  return program.commands.map((command) => command.name());
}

/**
 * Writes the two bundles that bin/landgate.js starts: whole.cjs has every command and loads packages as it needs them,
 * and quick.cjs has the commands that only call the service, which quick-commands.json lists. The modules must be in
 * dist/ already.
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
  const light = groups.filter(({ path }) => isLight(whole, path));
  const { metafile: quick } = await build({
    ...OPTIONS,
    outfile: 'dist/cli/quick.cjs',
    external: groups.filter((group) => !light.includes(group)).flatMap(({ original }) => original ?? []),
    minifyWhitespace: true,
    lineLimit: 200,
  });
  const commands = await commandsOf(light.map(({ path }) => path));
  writeFileSync(shipped('dist', 'cli', 'quick-commands.json'), JSON.stringify(commands));
  writeFileSync(shipped('dist', 'cli', 'quick-licences.txt'), licences(Object.keys(quick.inputs)));
}
