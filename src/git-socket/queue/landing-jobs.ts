import type { QueuedLanding } from '../../broker/landing/landings.js';
import type { Project } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { pathsOf } from '../../broker/tasks/candidates.js';
import { inputsOf, neededSteps } from '../../gate/definition.js';
import type { Need, PlannerLink } from '../../gate/lanes.js';
import { touches } from '../../protocol/globs.js';
import type { Output } from '../../protocol/operations/operations.js';
import { type AssessedLink, type AssessedNeed, mustFollow, usualSecondsOf } from './assess-chain.js';

export type QueueEntry = Output<'show_queue'>['projects'][number]['branches'][number]['chain'][number];

export interface ShownLink extends PlannerLink {
  needs: (Need & Partial<Pick<AssessedNeed, 'run'>>)[];
}

/** One for each landing. The jobs of one that is not in the chain yet are told from its paths. */
export function linksToShow(
  broker: Broker,
  { name, gate }: Project,
  landings: QueuedLanding[],
  assessed: AssessedLink[],
): ShownLink[] {
  const usualSeconds = usualSecondsOf(broker, name);
  const foresee = (landing: QueuedLanding, rank: number): ShownLink => {
    const paths = gate.jobs?.length ? pathsOf(broker, landing.candidate) : undefined;
    const plain = (paths ? neededSteps(gate, paths) : gate.steps).length > 0 ? [null] : [];
    const jobs = (gate.jobs ?? []).filter((job) => touches(paths ?? [], inputsOf(gate, job))).map((job) => job.name);
    const needs = [...plain, ...jobs].map(
      (job): Need => ({ job, result: 'untested', seconds: usualSeconds(job), elapsed: 0 }),
    );
    const follows = paths ? landings.slice(0, rank).filter((ahead) => mustFollow(landing, ahead)) : [];
    return { id: landing.id, rank, needs, follows: follows.map(({ id }) => id) };
  };
  return landings.map((landing, place) => assessed.find(({ id }) => id === landing.id) ?? foresee(landing, place));
}

export function resultOf({ needs }: ShownLink): Need['result'] {
  const worstFirst = ['red', 'running', 'untested', 'waived'] as const;
  return worstFirst.find((result) => needs.some((need) => need.result === result)) ?? 'green';
}

/** Both lists are empty for a gate that has no jobs. */
export function jobsOf(
  { gate }: Project,
  { candidate }: QueuedLanding,
  { needs }: ShownLink,
): Pick<QueueEntry, 'jobs' | 'notNeeded'> {
  if (!gate.jobs?.length) return { jobs: [], notNeeded: [] };
  const jobs = needs
    .filter(({ result, run }) => result !== 'green' || run)
    .map(({ job, result, run, seconds }) => {
      const isReused = result === 'green' && (run?.purpose !== 'landing' || run.candidate !== candidate);
      return { job, result: isReused ? ('reused' as const) : result, run: run?.id ?? null, usualSeconds: seconds };
    });
  return {
    jobs,
    notNeeded: gate.jobs.map(({ name }) => name).filter((name) => !needs.some(({ job }) => job === name)),
  };
}
