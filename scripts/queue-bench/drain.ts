import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { gitLines, runGit } from '../../src/git/start-git.js';
import type { Request } from '../../src/protocol/client.js';
import type { GateSettings } from '../../src/protocol/settings/gate-settings.js';
import { percentile } from '../benchmarks/measure.js';
import type { Approved } from '../benchmarks/project.js';
import { approve, type Team } from '../team.js';

export type Gate = Request<'add_project'>['gate'];

/** What every case is given. */
export interface Bench {
  team: Team;
  folder: string;
  seed: string;
  sandbox: GateSettings['sandbox'];
  /** Multiplies the length of every step. On a busy machine, longer steps keep the overhead in proportion. */
  stretch: number;
}

export interface GateRun {
  job: unknown;
  state: unknown;
  seconds: number;
}

export interface Drained {
  seconds: number;
  medianWait: number;
  runs: GateRun[];
  /** Of all its gate runs together, cancelled ones too. */
  runSeconds: number;
}

/** A step that takes its time, and then fails if the folder has a file whose name starts with `bad`. */
export function step(name: string, seconds: number, folder = '.'): { name: string; run: string } {
  return { name, run: `sleep ${seconds}; set -- ${folder}/bad*; test ! -e "$1"` };
}

const isBad = (file: string): boolean => basename(file).startsWith('bad');

function commitAdding(branch: string, file: string): string {
  const parent = branch === 'main' ? '' : 'from refs/heads/main^0\n';
  const header = `commit refs/heads/${branch}\ncommitter Coder <coder@example.com> 1700000000 +0000\n`;
  return `${header}data <<END\nAdd ${file}\nEND\n${parent}M 644 inline ${file}\ndata <<END\n${file}\nEND\n\n`;
}

export async function runsOf({ person }: Team, project: string): Promise<GateRun[]> {
  const starts = new Map<unknown, number>();
  const runs: GateRun[] = [];
  for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
    const page = await person.call('read_trail', { subject: project, cursor });
    for (const { kind, subject, at, body } of page.events) {
      const seconds = Date.parse(at) / 1000;
      if (kind === 'gate.started') starts.set(subject, seconds);
      if (kind === 'gate.ended')
        runs.push({ job: body.job, state: body.state, seconds: seconds - (starts.get(subject) ?? seconds) });
    }
    cursor = page.cursor ?? undefined;
  }
  return runs;
}

/** A new project with one approved change for each file, which adds it. `filesOnTip` asks the remote. */
export async function approveFiles(
  { team, folder, sandbox }: Bench,
  gate: Gate,
  files: string[],
): Promise<{ project: string; approved: Approved[]; filesOnTip: () => Promise<string[]> }> {
  const gitDir = mkdtempSync(join(folder, 'app-'));
  const project = basename(gitDir).toLowerCase();
  await runGit(gitDir, ['init', '--bare', '--initial-branch=main']);
  await runGit(gitDir, ['fast-import'], { input: commitAdding('main', 'README') });
  const settings = { name: project, from: gitDir, gate: { ...gate, sandbox, early: false } };
  const { remote } = await team.person.call('add_project', settings);
  const config = { 'http.extraHeader': `Authorization: Basic ${btoa(`coder:${team.coder.token}`)}` };
  await runGit(gitDir, ['fast-import'], { input: files.map((file) => commitAdding(`work/${file}`, file)).join('') });
  await runGit(gitDir, ['push', remote, 'refs/heads/work/*'], { config });

  const approved: Approved[] = [];
  for (const file of files)
    approved.push(await approve(team, await team.coder.call('request_review', { project, branch: `work/${file}` })));
  const filesOnTip = async (): Promise<string[]> => {
    await runGit(gitDir, ['fetch', remote, 'refs/heads/main:refs/heads/main'], { config });
    return (await gitLines(gitDir, ['ls-tree', '-r', '--name-only', 'main'])).filter((file) => file !== 'README');
  };
  return { project, approved, filesOnTip };
}

/** Queues every change on a paused branch, and measures from the resume. It throws unless exactly the good ones land. */
export async function drain(bench: Bench, gate: Gate, files: string[]): Promise<Drained> {
  const { person, mergeGate } = bench.team;
  const { project, approved, filesOnTip } = await approveFiles(bench, gate, files);
  await person.call('pause_branch', { project, branch: 'main' });
  const landings: string[] = [];
  for (const work of approved) landings.push((await mergeGate.call('land_work', work)).landing);

  const started = Date.now();
  await person.call('resume_branch', { project, branch: 'main' });
  const ends = [];
  for (const landing of landings.toReversed())
    ends.unshift(await mergeGate.call('show_landing', { landing, wait: true }));

  const codes = ends.map(({ refusal }) => refusal?.code);
  const expected = [
    files.filter((file) => !isBad(file)).sort(),
    files.map((file) => (isBad(file) ? 'gate-failed' : undefined)),
  ];
  if (!isDeepStrictEqual([(await filesOnTip()).sort(), codes], expected))
    throw new Error(`The wrong changes landed in ${project}, or were blamed.`);
  const waits = ends.map(({ endedAt }) => (Date.parse(String(endedAt)) - started) / 1000);
  const runs = await runsOf(bench.team, project);
  const runSeconds = runs.reduce((sum, { seconds }) => sum + seconds, 0);
  return { seconds: Math.max(...waits), medianWait: percentile(waits, 0.5), runs, runSeconds };
}
