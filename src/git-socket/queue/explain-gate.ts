import { runsOfCandidate } from '../../broker/gates/candidate-runs.js';
import { gateRunById } from '../../broker/gates/gate-history.js';
import { queueOf } from '../../broker/landing/landings.js';
import { projectFor } from '../../broker/settings/projects.js';
import { type Candidate, pathsOf } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { inputsOf } from '../../gate/definition.js';
import { treeOf } from '../../git/refs.js';
import { splitGlobs, touches } from '../../protocol/globs.js';
import type { Output } from '../../protocol/operations/operations.js';
import { untestedPaths } from '../../protocol/settings/gate-definition.js';
import { somePaths } from '../../protocol/some-paths.js';
import { planJobRuns } from '../landing/clearance.js';
import type { Repository } from '../repository/repository.js';
import { usualSecondsOf } from './assess-chain.js';
import type { Queue } from './queue.js';

type Explanation = Output<'explain_gate'>;

/** Which jobs the candidate's own change needs, and why. Nothing is merged or run. */
export async function explainGate(
  { broker, gitDir }: Repository,
  queue: Queue,
  candidate: Candidate,
): Promise<Explanation> {
  const { id, base, commit } = candidate;
  const { project: name, into: branch } = taskById(broker, candidate.task);
  const project = projectFor(broker, name, branch);
  const { gate } = project;
  const paths = pathsOf(broker, id);
  const tree = await treeOf(gitDir, commit);
  const subject = { branch, purpose: 'try', candidate: id, base, commit, tree, reviewed: false } as const;
  const needed = new Set((await planJobRuns(gitDir, project, subject, { parent: base, paths })).map(({ job }) => job));

  const chain = queue.branches.get(branch)?.assess(queueOf(broker, name, branch));
  const queued = chain?.find(({ link }) => link.landing.candidate === id)?.needs.flatMap(({ run }) => run ?? []);
  const shown = candidate.gateRun ? [gateRunById(broker, candidate.gateRun)] : [];
  const runs = queued ?? [...shown, ...runsOfCandidate(broker, id)];
  const usualSeconds = usualSecondsOf(broker, name);
  const explain = (job: string | null, globs: string[], isNeeded: boolean): Explanation['jobs'][number] => {
    const seen = paths.filter((path) => touches([path], globs));
    const byAttributes = isNeeded && seen.length === 0;
    const run = isNeeded ? runs.find((each) => each.job === job) : undefined;
    return {
      job,
      needed: isNeeded,
      inputs: globs,
      matched: splitGlobs(globs).taken.filter((glob) => touches(seen, [glob])),
      changed: somePaths(byAttributes ? paths.filter((path) => path.endsWith('.gitattributes')) : seen),
      run: run ? { run: run.id, state: run.state } : null,
      usualSeconds: usualSeconds(job),
    };
  };
  const steps = gate.steps.map((step) => {
    const isNeeded = !step.paths || touches(paths, step.paths);
    return { ...explain(null, step.paths ?? ['**'], isNeeded), step: step.name };
  });
  const jobs = (gate.jobs ?? []).map((job) => explain(job.name, inputsOf(gate, job), needed.has(job.name)));
  return {
    candidate: id,
    project: name,
    branch,
    jobs: [...steps, ...jobs],
    untested: somePaths(untestedPaths(gate, paths)),
  };
}
