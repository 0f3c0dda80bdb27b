// Stores a home of the current format in tests/fixtures/homes. Every later version must open it and carry on its work.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shipped } from '../src/protocol/home.js';
import type { CandidateView } from '../src/protocol/views.js';
import { startLocalService } from './local-service.js';
import { approve, gatherTeam, reviewAndRaise } from './team.js';

const service = await startLocalService('stored-home');
const { folder, env } = service;
const checkout = join(folder, 'app');
const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: checkout, env, stdio: 'pipe' });

function commit(file: string): void {
  writeFileSync(join(checkout, file), `${file}\n`);
  git('add', file);
  git('commit', '-m', `Add ${file}`);
}

try {
  const team = await gatherTeam(service);
  const { person, coder, mergeGate } = team;
  const submit = (name: string): Promise<CandidateView> => {
    git('switch', '-c', `add-${name}`, 'main');
    commit(name);
    git('push', `${service.url.replace('//', `//coder:${coder.token}@`)}/git/app.git`, 'HEAD');
    return coder.call('request_review', { project: 'app', branch: `add-${name}` });
  };

  mkdirSync(checkout);
  git('init', '--initial-branch=main');
  commit('README');
  const gate = { steps: [{ name: 'test', run: 'test ! -e failing' }], sandbox: 'none' as const };
  await person.call('add_project', { name: 'app', from: checkout, gate });

  // One task at each stage, from T-1 to T-5.
  await mergeGate.call('land_work', { ...(await approve(team, await submit('landed'))), wait: true });
  const failing = await mergeGate.call('land_work', await approve(team, await submit('failing')));
  await person.call('show_landing', { landing: failing.landing, wait: true });
  await person.call('pause_branch', { project: 'app', branch: 'main' });
  await mergeGate.call('land_work', await approve(team, await submit('queued')));
  await reviewAndRaise(team, await submit('raised'));
  await submit('submitted');

  const revoked = await person.call('create_token', { instance: 'tester' });
  await person.call('revoke_token', { id: revoked.id });
  const tokens = Object.fromEntries(Object.values(team).map(({ name, token }) => [name, token]));
  writeFileSync(join(folder, 'tokens.json'), JSON.stringify({ ...tokens, tester: revoked.token }));
} finally {
  await service.stop();
}

const homes = shipped('tests', 'fixtures', 'homes');
const archive = join(homes, `format-${readdirSync(shipped('migrations')).length}.tar.gz`);
mkdirSync(homes, { recursive: true });
execFileSync('tar', ['--numeric-owner', '-czf', archive, '-C', folder, 'home', 'tokens.json']);
console.log(archive);
