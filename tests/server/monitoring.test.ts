import { expect, test } from 'vitest';
import { PATIENCE } from '../runners/worker-rig.js';
import { startTeam } from '../support/team.js';

async function scrape(url: string, token?: string) {
  const response = await fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  const text = await response.text();
  expect(response.status, text).toBe(200);
  expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'));
  return Object.fromEntries(samples.map((line) => line.split(' ')).map(([name, value]) => [name, Number(value)]));
}

test('health needs no token, and ends with the service', async () => {
  const team = await startTeam();
  const response = await fetch(`${team.url}/healthz`);
  expect([response.status, await response.json()]).toEqual([200, { status: 'ok' }]);
  expect((await fetch(`${team.url}/healthz`, { method: 'HEAD' })).status).toBe(200);
  await team.stop();
  await expect(fetch(`${team.url}/healthz`)).rejects.toThrow('fetch failed');
});

test('metrics count each ending once, show what waits, and name projects only for a token', async () => {
  const team = await startTeam({ gate: '! ls bad' });
  await team.human.add_project({ name: 'lib', from: team.source.folder, gate: { steps: [], sandbox: 'none' } });
  await team.land(await team.approved({ a: 'a' }));
  expect(await scrape(team.url)).toMatchObject({
    'landgate_landings_total{outcome="landed"}': 1,
    'landgate_landings_total{outcome="gate-failed"}': 0,
  });
  const bad = await team.approved({ bad: 'bad' });
  await expect(team.land(bad)).rejects.toMatchObject({ code: 'gate-failed' });
  for (const project of ['app', 'lib']) await team.human.pause_branch({ project, branch: 'main' });
  await team.land(bad, false);
  const token = await team.tokenOf('researcher');

  const totals = await scrape(team.url);
  expect(totals).toMatchObject({
    'landgate_landings_total{outcome="landed"}': 1,
    'landgate_landings_total{outcome="gate-failed"}': 1,
    'landgate_gate_runs_total{state="red"}': 1,
    'landgate_refusals_total{code="gate-failed"}': 1,
    landgate_landing_seconds_count: 1,
    landgate_queue_length: 1,
    landgate_tasks_open: 1,
    landgate_branches_paused: 2,
    landgate_branches_drifted: 0,
    landgate_business_valid: 1,
  });
  for (const name of ['landing_seconds_sum', 'gate_run_seconds_sum', 'queue_age_seconds']) {
    expect(totals[`landgate_${name}`], name).toBeGreaterThan(0);
  }
  expect(Object.keys(totals).filter((name) => !name.startsWith('landgate_') || /app|lib/.test(name))).toEqual([]);
  expect(await scrape(team.url, token)).toMatchObject({
    'landgate_landings_total{project="app",outcome="landed"}': 1,
    'landgate_landings_total{project="lib",outcome="landed"}': 0,
    'landgate_queue_length{project="app"}': 1,
    'landgate_queue_length{project="lib"}': 0,
  });
  expect((await fetch(`${team.url}/metrics`, { headers: { authorization: 'Bearer lga_x' } })).status).toBe(401);

  await team.restart();
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', 'main^');
  await team.human.set_forge({ project: 'lib', mirror: { url: `${team.root}/missing.git` } });
  team.editBusiness((business) => void (business.typo = true));
  await expect
    .poll(() => scrape(team.url), PATIENCE)
    .toMatchObject({
      'landgate_landings_total{outcome="landed"}': 0,
      landgate_branches_drifted: 1,
      landgate_mirrors_failing: 1,
      landgate_business_valid: 0,
    });
});
