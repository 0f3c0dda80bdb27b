import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openOwnMount } from '../../scripts/killing/own-mount.js';
import { type Report, shortfalls } from '../../scripts/killing/report.js';
import { scratchFolder } from '../support/team.js';

test('a series fails if something never happened, or a start was slow to land', () => {
  const traces = { push: 1, gate: 1, intent: 0, 'unrecorded-move': 0, 'batch-intent': 0, 'git-lock': 0 };
  const happened = { passing: 1, rule: 3 };
  const good: Report = { kills: 9, traces, happened, landed: 5, refused: 1, setbacks: 0, resumeMs: [900, 5000] };

  expect(shortfalls(good)).toEqual([]);
  expect(
    shortfalls({ ...good, traces: { ...traces, push: 0 }, happened: { passing: 0, rule: 3 }, resumeMs: [900, 5001] }),
  ).toEqual([
    'This never happened: passing.',
    'This never happened: a push cut short.',
    '1 of 2 starts took over 5 s to land.',
  ]);
});

test('a folder that is not a mount is not opened for a power cut', () => {
  const folder = scratchFolder();
  const image = join(folder, 'disk.img');
  writeFileSync(image, '');

  expect(() => openOwnMount(folder, image)).toThrow(`${folder} is not a mount point.`);
});

test('an unknown choice of syncs to switch off is wrong usage', () => {
  const args = ['--import', 'tsx', 'scripts/killing/power-cut-main.ts', '--no-syncs=some'];
  const { status, stderr } = spawnSync(process.execPath, args);

  expect([status, String(stderr)]).toEqual([2, expect.stringContaining('Usage: scripts/power-cut')]);
});
