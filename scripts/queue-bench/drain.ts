import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gitLines, runGit } from '../../src/git/start-git.js';
import type { GateSettings } from '../../src/protocol/settings/gate-settings.js';
import { approve, type Team } from '../team.js';

export interface Workload {
  /** One file for each change. The gate fails on a name that starts with `bad`. */
  files: string[];
  gateSeconds: number;
  gate: Pick<GateSettings, 'slots' | 'batch' | 'sandbox'>;
}

export interface Drained {
  seconds: number;
  runs: number;
  cancelledRuns: number;
  /** The files on the tip afterwards, as the remote serves it. */
  landed: string[];
  /** The files of the changes that were refused as `gate-failed`. */
  blamed: string[];
}

function commitAdding(branch: string, file: string): string {
  const parent = branch === 'main' ? '' : 'from refs/heads/main\n';
  const header = `commit refs/heads/${branch}\ncommitter Coder <coder@example.com> 1700000000 +0000\n`;
  return `${header}data <<END\nAdd ${file}\nEND\n${parent}M 644 inline ${file}\ndata <<END\n${file}\nEND\n\n`;
}

async function countRuns({ person }: Team, project: string): Promise<Pick<Drained, 'runs' | 'cancelledRuns'>> {
  const states: unknown[] = [];
  for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
    const page = await person.call('read_trail', { subject: project, cursor });
    states.push(...page.events.filter(({ kind }) => kind === 'gate.ended').map(({ body }) => body.state));
    cursor = page.cursor ?? undefined;
  }
  return { runs: states.length, cancelledRuns: states.filter((state) => state === 'cancelled').length };
}

/** Queues every change on a paused branch of a new project, and measures from the resume to the last landing's end. */
export async function drain(team: Team, folder: string, project: string, workload: Workload): Promise<Drained> {
  const { files, gateSeconds } = workload;
  const gitDir = join(folder, `${project}.git`);
  mkdirSync(gitDir);
  await runGit(gitDir, ['init', '--bare', '--initial-branch=main']);
  await runGit(gitDir, ['fast-import'], { input: commitAdding('main', 'README') });
  const steps = [{ name: 'test', run: `sleep ${gateSeconds}; set -- bad*; test ! -e "$1"` }];
  const gate = { ...workload.gate, steps, early: false };
  const { remote } = await team.person.call('add_project', { name: project, from: gitDir, gate });
  const config = { 'http.extraHeader': `Authorization: Basic ${btoa(`coder:${team.coder.token}`)}` };
  await runGit(gitDir, ['fast-import'], {
    input: files.map((file) => commitAdding(`work/${file}`, file)).join(''),
  });
  await runGit(gitDir, ['push', remote, 'refs/heads/work/*'], { config });

  const main = { project, branch: 'main' };
  await team.person.call('pause_branch', main);
  const landings: string[] = [];
  for (const file of files) {
    const candidate = await team.coder.call('request_review', { project, branch: `work/${file}` });
    landings.push((await team.mergeGate.call('land_work', await approve(team, candidate))).landing);
  }

  const started = performance.now();
  await team.person.call('resume_branch', main);
  const codes: (string | undefined)[] = [];
  for (const landing of landings.toReversed())
    codes.unshift((await team.mergeGate.call('show_landing', { landing, wait: true })).refusal?.code);
  const seconds = (performance.now() - started) / 1000;

  await runGit(gitDir, ['fetch', remote, 'refs/heads/main:refs/heads/main'], { config });
  const landed = (await gitLines(gitDir, ['ls-tree', '--name-only', 'main'])).filter((file) => file !== 'README');
  const blamed = files.filter((_, index) => codes[index] === 'gate-failed');
  return { seconds, landed, blamed, ...(await countRuns(team, project)) };
}
