import { join } from 'node:path';
import { startGitea } from '../local-gitea.js';
import type { Figure } from './figure.js';
import { openFloor } from './floor.js';
import { giteaMerges } from './gitea-merges.js';
import { type Contender, interleave, percentile, timed, WARM_UP } from './measure.js';
import { type Approved, Project } from './project.js';

export const BRANCHES = 30;
const DRAINED = 200;
const DRAINS = 3;

/** Lands `work/N` in round N. Every branch starts at the first commit, so all but the first need a real merge. */
export async function landings(project: Project): Promise<Contender> {
  const approved = await project.approveNew('work', BRANCHES);
  return (round) => ({ work: () => project.land(approved[round] as Approved) });
}

async function besideFloor(project: Project): Promise<Record<'landgate' | 'floor', Contender>> {
  const landgate = await landings(project);
  const merge = await openFloor(project.sample, project.service.folder);
  return { landgate, floor: (round) => ({ work: () => merge(`work/${round}`) }) };
}

function againstFloor(what: string, value: number, floor: number, most: number): Figure {
  return { what, unit: 'ms', value, reference: { name: 'the floor', value: floor }, most };
}

export function land(): Promise<Figure[]> {
  return Project.with({}, async (project) => {
    const contenders = await besideFloor(project);
    const server = await startGitea(join(project.service.folder, 'gitea'));
    try {
      const { landgate, floor, gitea } = await interleave(BRANCHES - WARM_UP, {
        ...contenders,
        gitea: await giteaMerges(server, project.sample),
      });
      const figure = againstFloor('Land one change', landgate, floor, 1.5);
      return [figure, { ...figure, reference: { name: 'Gitea', value: gitea }, most: 1 / 20 }];
    } finally {
      await server.stop();
    }
  });
}

export function landInLargeTree(): Promise<Figure[]> {
  return Project.with({ files: 100_000 }, async (project) => {
    const { landgate, floor } = await interleave(BRANCHES - WARM_UP, await besideFloor(project));
    return [againstFloor('Land, on 100,000 files', landgate, floor, 1.5)];
  });
}

/** From the first `land_work` to the last answer, with all of them called at once. */
export async function drain(): Promise<Figure[]> {
  const [landgate, floor]: [number[], number[]] = [[], []];
  for (let round = 0; round < DRAINS; round++) {
    await Project.with({}, async (project) => {
      const approved = await project.approveNew('work', DRAINED);
      const merge = await openFloor(project.sample, project.service.folder);
      landgate.push(await timed(() => Promise.all(approved.map((work) => project.land(work)))));
      floor.push(
        await timed(async () => {
          for (const index of approved.keys()) await merge(`work/${index}`);
        }),
      );
    });
  }
  const each = (samples: number[]): number => percentile(samples, 0.5) / DRAINED;
  return [againstFloor(`Drain ${DRAINED} changes, each`, each(landgate), each(floor), 1)];
}
