import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { shipped } from '../../src/protocol/home.js';

const DEMO = ['--import', 'tsx', shipped('scripts/demo/main.ts')];

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'demo '));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('the demo tells its story, keeps work in every state, and leaves nothing behind', async () => {
  const TMPDIR = scratchFolder();
  const leftovers = () => readdirSync(TMPDIR).filter((name) => name.startsWith('landgate-'));
  const demo = spawn(process.execPath, [...DEMO, '--keep'], {
    env: { ...process.env, TMPDIR },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  onTestFinished(() => void demo.kill());
  let output = '';
  for await (const line of createInterface(demo.stdout)) {
    output += `${line}\n`;
    if (line.startsWith('Ctrl-C')) break;
  }

  expect(output).toMatch(/protected-branch.*gate-failed.*Landgate-Decision: D-2.*decision-consumed/s);
  expect(output).toMatch(/rule:small approved T-2.*landed T-2.*Flag tests-weakened.*is 849.*does not take it/s);
  expect(output).toMatch(/land T-5 .*api running.*went as told/s);
  const [, url = '', token = ''] = output.match(/LANDGATE_URL=(\S+) LANDGATE_TOKEN=(\S+)/) ?? [];
  const person = connect({ url, token });
  const { tasks } = await person('list_tasks', { state: 'all' });
  expect(new Set(tasks.map((task) => task.stage))).toEqual(
    new Set(['work', 'review', 'changes', 'raise', 'decision', 'land', 'queue', 'refused', 'held', 'done']),
  );
  const { projects } = await person('show_queue', { project: 'warehouse' });
  expect(projects[0]?.branches[0]?.chain.map((landing) => landing.state)).toEqual(['gating', 'queued', 'queued']);
  const { items } = await person('show_inbox', {});
  expect(items.map((item) => item.kind).join(' ')).toBe('drift red-tip decision decision task message message');
  expect((await person('list_runs', {})).runs).toMatchObject([{ state: 'done' }]);
  expect((await person('show_activity', {})).flakySteps).toMatchObject([{ project: 'handbook' }]);
  expect(output).toContain(`${url}/#/sign-in/`);
  expect(leftovers()).toHaveLength(1);

  demo.kill('SIGINT');
  await exited;

  expect(leftovers()).toEqual([]);
  await expect(person('whoami', {})).rejects.toMatchObject({ code: 'service-unreachable' });
}, 300_000);

test('the demo fails when a step does not go as told', () => {
  const folder = scratchFolder();
  const pushSucceeds = '#!/bin/sh\n[ "$1" = push ] && exit 0\nPATH=${PATH#*stand-in:} exec git "$@"\n';
  mkdirSync(join(folder, 'stand-in'));
  writeFileSync(join(folder, 'stand-in/git'), pushSucceeds, { mode: 0o755 });
  const env = { ...process.env, PATH: `${folder}/stand-in:${process.env.PATH}` };

  const { status, stderr } = spawnSync(process.execPath, DEMO, { env, encoding: 'utf8' });

  expect(stderr).toContain('The demo failed: `git push origin HEAD:main` exited with 0');
  expect(status).toBe(1);
});
