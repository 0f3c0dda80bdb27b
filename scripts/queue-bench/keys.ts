import { type Contender, interleave, WARM_UP } from '../benchmarks/measure.js';
import { type Approved, Project } from '../benchmarks/project.js';
import { approve } from '../team.js';
import { step } from './drain.js';
import { numbered } from './workloads.js';

const ROUNDS = 15;

/** The sample has 40 folders in `src`, and its changes are all in the first. The exclusion makes a job look at each file. */
function gateWith(...shared: string[]): object {
  const jobs = numbered(50).map((job) => ({
    name: `job-${job}`,
    inputs: [...shared, `src/${job % 40}`, `config/${job}`, '!**/*.md'],
    steps: [step('test', 0)],
  }));
  return { gate: { jobs, early: false } };
}

/** A waived landing has its keys worked out like any other, and waits for no gate run. */
async function waivedLandings(project: Project, into: string): Promise<Contender> {
  const { team, sample } = project;
  const branches = await sample.addBranches(`for-${into}`, WARM_UP + ROUNDS);
  await sample.push(project.remote(), `refs/heads/for-${into}/*`);
  const approved: Approved[] = [];
  for (const branch of branches) {
    const round = await team.coder.call('request_review', { project: 'app', branch, into });
    approved.push(await approve(team, round));
    await team.person.call('approve_task', { candidate: round.candidate, waiveGate: 'To time the keys alone' });
  }
  return (round) => ({ work: () => project.land(approved[round] as Approved) });
}

/** Milliseconds for a landing on 100,000 files: with no gate, and with 50 jobs of which it needs one, or all. */
export function timeKeys(): Promise<Record<'ungated' | 'one' | 'all', number>> {
  return Project.with({ files: 100_000 }, async (project) => {
    const { person } = project.team;
    const branches = { one: gateWith(), all: gateWith('src/0') };
    await person.call('set_project', { project: 'app', settings: { protect: ['main', 'one', 'all'], branches } });
    for (const branch of Object.keys(branches))
      await person.call('create_branch', { project: 'app', branch, commit: 'main' });
    return interleave(ROUNDS, {
      ungated: await waivedLandings(project, 'main'),
      one: await waivedLandings(project, 'one'),
      all: await waivedLandings(project, 'all'),
    });
  });
}
