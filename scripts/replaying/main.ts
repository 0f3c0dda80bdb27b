import { join, resolve } from 'node:path';
import { printable } from '../../src/protocol/plain-text.js';
import { type LocalService, startLocalService } from '../local-service.js';
import { gatherTeam } from '../team.js';
import type { Outcome } from './explain.js';
import { History } from './history.js';
import { Replay } from './replay.js';

async function replayAll(service: LocalService, source: string, count: number): Promise<void> {
  const history = await History.copy(resolve(source), join(service.folder, 'history.git'));
  const changes = await history.rewind(count);
  const replay = await Replay.start(history, await gatherTeam(service));
  const totals: Record<Outcome['kind'], number> = {
    equal: 0,
    conflict: 0,
    empty: 0,
    edited: 0,
    ambiguous: 0,
    unexplained: 0,
  };

  for (const [index, change] of changes.entries()) {
    const { kind, cause } = await replay.play(change);
    totals[kind] += 1;
    const line = `${index + 1}/${count} ${change.id.slice(0, 8)} ${kind.padEnd(11)} ${change.subject}`;
    console.log(printable(cause ? `${line}\n    ${cause}` : line));
  }

  const merges = changes.filter((change) => change.parents.length > 1).length;
  const summary = Object.entries(totals).map(([kind, total]) => `${total} ${kind}`);
  console.log(`\n${count} changes, ${merges} of them merges: ${summary.join(', ')}`);
  if (totals.unexplained > 0) process.exitCode = 1;
}

const [source, count = '', ...rest] = process.argv.slice(2);
if (!source || !/^[1-9]\d{0,6}$/.test(count) || rest.length > 0) {
  console.error('Usage: scripts/replay REPO N\nREPO is a local repository, and N a number of changes from 1 up.');
  process.exit(2);
}

const service = await startLocalService('replay');
try {
  await replayAll(service, source, Number(count));
} catch (error) {
  console.error(printable(`replay: ${(error as Error).message}`));
  process.exitCode = 1;
} finally {
  await service.stop();
}
