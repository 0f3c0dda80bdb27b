import { createHash } from 'node:crypto';
import { availableParallelism, loadavg } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { Command, Option } from 'commander';
import type { GateSettings } from '../../src/protocol/settings/gate-settings.js';
import { startLocalService } from '../local-service.js';
import { gatherTeam } from '../team.js';
import { type Drained, drain } from './drain.js';

const CHANGES = 100;
const FAILING = 5;
const GATE_SECONDS = 2;

const CASES = {
  slots: { slots: 8, batch: 1, most: 20, unit: 'gate durations', of: ({ seconds }: Drained) => seconds / GATE_SECONDS },
  batch: { slots: 1, batch: 16, most: 33, unit: 'gate runs', of: ({ runs }: Drained) => runs },
};

const { seed, sandbox, only } = new Command('scripts/bench-queue')
  .description('Drain a queue through a real service. Exits with 1 if a target is missed or the wrong changes land.')
  .option('--seed <text>', 'picks the changes that fail', '1')
  .addOption(new Option('--sandbox <kind>', "the gate's sandbox").choices(['bwrap', 'none']).default('bwrap'))
  .addOption(new Option('--only <case>', 'run one case').choices(Object.keys(CASES)))
  .parse()
  .opts<{ seed: string; sandbox: GateSettings['sandbox']; only?: string }>();

const places = Array.from({ length: CHANGES }, (_, index) => index + 1);
const lot = (place: number): number => createHash('sha256').update(`${seed} ${place}`).digest().readUInt32BE();
const failing = places.toSorted((a, b) => lot(a) - lot(b)).slice(0, FAILING);
const files = places.map((place) => `${failing.includes(place) ? 'bad' : 'good'}-${String(place).padStart(3, '0')}`);
const filesThatAre = (kind: string): string[] => files.filter((file) => file.startsWith(kind));

console.log(`${CHANGES} changes, a gate of ${GATE_SECONDS} s, sandbox ${sandbox}, ${availableParallelism()} cores`);
console.log(`Failing: ${failing.toSorted((a, b) => a - b).join(', ')}`);
const service = await startLocalService('bench-queue');
try {
  const team = await gatherTeam(service);
  for (const [name, { slots, batch, most, unit, of }] of Object.entries(CASES)) {
    if (only && only !== name) continue;
    const gate = { slots, batch, sandbox };
    const drained = await drain(team, service.folder, name, { files, gateSeconds: GATE_SECONDS, gate });
    const { seconds, runs, cancelledRuns, landed, blamed } = drained;
    const exact = isDeepStrictEqual([landed, blamed], [filesThatAre('good'), filesThatAre('bad')]);
    const met = of(drained) <= most;
    console.log(`\nslots ${slots}, batch ${batch} (load average ${loadavg()[0]?.toFixed(1)})`);
    console.log(`  ${seconds.toFixed(1)} s, or ${(seconds / GATE_SECONDS).toFixed(1)} gate durations`);
    console.log(`  ${runs} gate runs, ${cancelledRuns} of them cancelled`);
    console.log(
      `  ${landed.length} landed and ${blamed.length} failed the gate: ${exact ? 'the right ones' : 'WRONG'}`,
    );
    console.log(`  at most ${most} ${unit}: ${met ? 'met' : 'MISSED'}`);
    if (!exact || !met) process.exitCode = 1;
  }
} finally {
  await service.stop();
}
