import type { Command } from 'commander';
import { command, homeOption } from '../command.js';
import { EXIT } from '../failure.js';
import { show, table } from '../output.js';
import { withProgress } from '../progress.js';

async function doctor({ home }: { home?: string }): Promise<void> {
  const { examine } = await import('../examine.js');
  const { checks, reachable } = await withProgress(examine(home), () => 'Checking');
  const ok = checks.every(({ state }) => state !== 'failed');
  show({ ok, checks }, () => table(checks.map(({ state, name, detail }) => [state, name, detail])));
  if (!ok) process.exitCode = reachable ? EXIT.refused : EXIT.unreachable;
}

export function register(program: Command): void {
  command(program, 'doctor', 'Check this machine and, for a person, the service; works with no service too', 'doctor')
    .addOption(homeOption())
    .action(doctor);
}
