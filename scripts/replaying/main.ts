import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { printable } from '../../src/protocol/plain-text.js';
import { STRATEGIES } from '../../src/protocol/strategies.js';
import { type LocalService, startLocalService } from '../local-service.js';
import { gatherTeam } from '../team.js';
import type { Outcome } from './explain.js';
import { History } from './history.js';
import { Replay, type Way } from './replay.js';

async function replayAll(service: LocalService, source: string, count: number, way: Way): Promise<void> {
  const history = await History.copy(resolve(source), join(service.folder, 'history.git'));
  const changes = await history.rewind(count);
  const replay = await Replay.start(history, await gatherTeam(service), way);
  const totals: Partial<Record<Outcome['kind'], number>> = {
    equal: 0,
    ...(way.union.length > 0 && { combined: 0 }),
    ...(way.strategy === 'rebase' && { unrebasable: 0 }),
    conflict: 0,
    empty: 0,
    edited: 0,
    ambiguous: 0,
    unexplained: 0,
  };

  for (const [index, change] of changes.entries()) {
    const { kind, cause } = await replay.play(change);
    totals[kind] = (totals[kind] ?? 0) + 1;
    const line = `${index + 1}/${count} ${change.id.slice(0, 8)} ${kind.padEnd(11)} ${change.subject}`;
    console.log(printable(cause ? `${line}\n    ${cause}` : line));
  }

  const merges = changes.filter((change) => change.parents.length > 1).length;
  const summary = Object.entries(totals).map(([kind, total]) => `${total} ${kind}`);
  console.log(`\n${count} changes, ${merges} of them merges: ${summary.join(', ')}`);
  if (totals.unexplained) process.exitCode = 1;
}

function usage(): never {
  console.error(`Usage: scripts/replay REPO N [--strategy ${STRATEGIES.join('|')}] [--union GLOB]...`);
  console.error('REPO is a local repository, and N a number of changes from 1 up.');
  process.exit(2);
}

function readArguments(): [source: string, count: number, way: Way] {
  const options = { strategy: { type: 'string' }, union: { type: 'string', multiple: true } } as const;
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [source, count = '', ...rest] = positionals;
    const strategy = STRATEGIES.find((known) => known === (values.strategy ?? 'merge'));
    if (!source || !/^[1-9]\d{0,6}$/.test(count) || rest.length > 0 || !strategy) usage();
    return [source, Number(count), { strategy, union: values.union ?? [] }];
  } catch {
    return usage();
  }
}

const asked = readArguments();
const service = await startLocalService('replay');
try {
  await replayAll(service, ...asked);
} catch (error) {
  console.error(printable(`replay: ${(error as Error).message}`));
  process.exitCode = 1;
} finally {
  await service.stop();
}
