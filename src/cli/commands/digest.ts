import type { Command } from 'commander';
import { command, integer } from '../command.js';
import { note, show } from '../output.js';
import { call } from '../service.js';
import { digestLines } from '../views/digest.js';

interface DigestOptions {
  since?: string;
  limit?: number;
  peek?: boolean;
}

async function digest(project: string | undefined, { peek, ...options }: DigestOptions): Promise<void> {
  const found = await call('show_digest', { ...options, project });
  show(found, digestLines);
  // Only a digest of everything since the mark may move it.
  if (peek || project || options.since) return;
  await call('mark_digest_read', { upTo: found.upTo });
  if (found.counts.landed > found.landed.length || found.counts.flagged > found.flagged.length)
    note(`To see more of it: landgate digest --limit 1000 --since ${found.since ?? '2000-01-01'}`);
}

export function register(program: Command): void {
  command(
    program,
    'digest [project]',
    'Show what landed, was flagged or is stuck since you last looked',
    'digest',
    'digest app --since 12h',
  )
    .option('--since <start>', 'a day such as 2030-01-31, a time, or a span such as 12h')
    .option('--peek', 'leave it unread, as --since and a project also do')
    .option('-n, --limit <n>', 'list this many of each kind (default: 100)', integer)
    .action(digest);
}
