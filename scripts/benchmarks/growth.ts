import type { Figure } from './figure.js';
import { grow } from './grown-home.js';
import { BRANCHES, landings } from './landing.js';
import { type Contender, interleave, WARM_UP } from './measure.js';
import { Project } from './project.js';
import { PUSHES, pushes } from './pushing.js';

const MEASURED: Record<string, { rounds: number; of(project: Project): Promise<Contender> }> = {
  Push: {
    rounds: PUSHES,
    async of(project) {
      await project.sample.addBranches('new', WARM_UP + PUSHES);
      return pushes(project.sample, project.remote());
    },
  },
  Land: { rounds: BRANCHES - WARM_UP, of: landings },
  Inbox: {
    rounds: 50,
    of:
      async ({ team }) =>
      () => ({ work: () => team.person.call('show_inbox', {}) }),
  },
  Trail: {
    rounds: 50,
    of:
      async ({ team }) =>
      () => ({ work: () => team.person.call('read_trail', { subject: 'app', newestFirst: true }) }),
  },
};

export function growth(): Promise<Figure[]> {
  return Project.with({}, async (old) => {
    await grow(old);
    return Project.with({}, async (fresh) => {
      const figures: Figure[] = [];
      for (const [name, measured] of Object.entries(MEASURED)) {
        const contenders = { grown: await measured.of(old), young: await measured.of(fresh) };
        const { grown, young } = await interleave(measured.rounds, contenders);
        const reference = { name: 'a new home', value: young };
        figures.push({ what: `${name}, in a grown home`, unit: 'ms', value: grown, reference, most: 1.5 });
      }
      return figures;
    });
  });
}
