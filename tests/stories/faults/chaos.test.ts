import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runChaos } from '../../../scripts/killing/chaos.js';
import { scratchFolder } from '../../support/team.js';

test('a busy service keeps its promises through kills after a landing, at its ref, at an answer and in a start', async () => {
  const report = await runChaos(scratchFolder(), { kills: 4 });

  expect(report.kills).toBe(4);
  expect(report.resumeMs).toHaveLength(1);
  expect(report.landed).toBeGreaterThanOrEqual(1);
}, 600_000);

test('a count that is not a number is wrong usage', () => {
  const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/killing/main.ts', 'many']);

  expect([status, String(stderr)]).toEqual([2, expect.stringContaining('Usage: scripts/chaos [KILLS]')]);
});
