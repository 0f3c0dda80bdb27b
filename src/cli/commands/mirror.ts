import type { Command } from 'commander';
import { command } from '../command.js';
import { EXIT } from '../failure.js';
import { show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { mirrorLines } from '../views/mirror.js';

async function sync(project: string): Promise<void> {
  const mirror = await withProgress(call('sync_mirror', { project }), () => `Mirroring ${project}`);
  show(mirror, mirrorLines);
  if (mirror.state === 'failing' || mirror.state === 'diverged' || mirror.forge?.failure)
    process.exitCode = EXIT.refused;
}

export function register(program: Command): void {
  const mirror = command(program, 'mirror', "See and hasten a project's mirror at its forge", 'mirror show');

  command(
    mirror,
    'show [project]',
    'Show how far upstream lags, whether it has moved on its own, and its pull requests',
    'mirror show app',
  ).action((project: string | undefined) =>
    perform('show_mirror', { project }, ({ mirrors }) =>
      mirrors.length > 0
        ? mirrors.map(mirrorLines)
        : `There is no mirror. Set one: landgate project forge ${project ?? 'PROJECT'} --mirror URL`,
    ),
  );

  command(
    mirror,
    'sync <project>',
    'Push upstream and look at its pull requests now; exit 1 if that fails or upstream has diverged',
    'mirror sync app',
  ).action(sync);
}
