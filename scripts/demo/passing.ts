import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LocalService } from '../local-service.js';
import { approve, type Team } from '../team.js';
import { buildRepository, type Files, writeFiles } from './sample-repository.js';
import type { Terminal } from './terminal.js';

/** The slow job runs until the demo lets it end, so the order does not depend on the machine's speed. */
export async function passASlowJob(
  service: LocalService,
  team: Team,
  { person, coder, mergeGate }: Record<'person' | 'coder' | 'mergeGate', Terminal>,
): Promise<void> {
  const project = 'platform';
  const mayEnd = join(service.folder, 'api-tests-may-end');
  const job = (name: string, run: string) => ({ name, inputs: [name], steps: [{ name, run }] });
  const jobs = [job('api', `until [ -e "${mayEnd}" ]; do sleep 1; done`), job('docs', 'test -s docs/guide.md')];
  const files = { 'api/version': '1\n', 'docs/guide.md': '# Giude\n' };
  const from = await buildRepository(join(service.folder, project), files);
  await team.person.call('add_project', { name: project, from, gate: { steps: [], jobs, slots: 2, sandbox: 'none' } });
  coder.cwd = coder.quietly(`landgate workspace open ${project}`).split('\n').at(-1) ?? '';

  async function approved(branch: string, title: string, changed: Files) {
    coder.quietly(`git switch -qc ${branch} origin/main`);
    writeFiles(coder.cwd, changed);
    coder.quietly(`git commit -qam '${title}' && git push -q origin ${branch}`);
    return approve(team, await team.coder.call('request_review', { project, branch }));
  }
  const api = await approved('api', 'Update the API', { 'api/version': '2\n' });
  const docs = await approved('docs', 'Mend a typo', { 'docs/guide.md': '# Guide\n' });

  const queued = mergeGate.run(`landgate land ${api.task} --decision ${api.decision} --no-wait`);
  const [landing] = /L-\d+/.exec(queued) ?? [];
  person.run(`landgate queue ${project}`, { prints: 'not needed: docs' });
  mergeGate.run(`landgate land ${docs.task} --decision ${docs.decision}`);
  person.run(`landgate queue ${project}`, { prints: 'api running' });
  writeFileSync(mayEnd, '');
  mergeGate.run(`landgate landing ${landing} --wait`, { prints: 'landed' });
}
