import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gateLogPath } from '../../../src/gate/gate-log.js';
import { LOG_END_BYTES, LOG_START_BYTES } from '../../../src/gate/log-writer.js';
import { startTeam } from '../../support/team.js';
import { moveApart } from './fault-rig.js';

const FLOOD_BYTES = 2e9;

test('a gate that prints 2 GB lands, its log keeps the start and the end, and the service never holds it', async () => {
  const team = await startTeam({ gate: `echo the start; yes | head -c ${FLOOD_BYTES}; echo the end` });
  const work = await team.approved({ a: 'a' });
  const service = await moveApart(team);

  const { gateRun } = await service.land(work);

  const log = readFileSync(gateLogPath(team.home, gateRun!), 'utf8');
  expect(log.slice(0, 1000)).toContain('\nthe start\n');
  expect(log.slice(-1000)).toContain('\nthe end\n');
  expect(log.length).toBeLessThan(LOG_START_BYTES + LOG_END_BYTES + 1000);
  const peakKibibytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))?.[1];
  expect(Number(peakKibibytes) * 1024).toBeLessThan(FLOOD_BYTES / 4);
}, 300_000);
