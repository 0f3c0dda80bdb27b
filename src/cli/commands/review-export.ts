import type { Command } from 'commander';
import { command } from '../command.js';
import { show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, caller } from '../service.js';

async function exportCandidate(candidate: string, packet: string): Promise<void> {
  const { exportPacket } = await import('../../client/packet/export-packet.js');
  const work = exportPacket(call, process.cwd(), { connection: caller(), candidate, packet });
  show(await withProgress(work, () => `Exporting ${candidate}`), ({ path }) => path);
}

export function registerExport(review: Command): void {
  command(
    review,
    'export <candidate> <folder>',
    'Write a candidate as a packet: its base, patch and manifest',
    'review export T-1/1 ../packet',
  ).action(exportCandidate);
}
