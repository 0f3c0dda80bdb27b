import { readBusiness } from '../../src/broker/settings/business-file.js';
import { openBroker } from '../../src/broker/store/open-broker.js';
import { appendEvent } from '../../src/broker/store/trail.js';
import { homeAt } from '../../src/protocol/home.js';
import type { Figure } from './figure.js';
import { BRANCHES, landings } from './landing.js';
import { type Contender, interleave, WARM_UP } from './measure.js';
import { Project } from './project.js';
import { PUSHES, pushes } from './pushing.js';

const CANDIDATES = 10_000;
const EVENTS = 1_000_000;
const AT_A_TIME = 500;

/** A million operations would take hours, so the trail's own writer adds the events, spread over the tasks to come. */
function fillTrail(root: string): void {
  const home = homeAt(root);
  const broker = openBroker(home, readBusiness(home));
  for (let number = 1; number <= CANDIDATES; number++) {
    const task = `T-${number}`;
    broker.atomically(() => {
      for (let index = 0; index < EVENTS / CANDIDATES; index++)
        appendEvent(broker, 'action.allowed', 'coder', task, {
          project: 'app',
          action: 'task.update.assigned',
          target: task,
          classification: 'within',
        });
    });
  }
  broker.close();
}

/** Each is pushed, submitted and closed through the service, and its branch deleted. */
async function fillCandidates(project: Project): Promise<void> {
  const { sample, team } = project;
  for (let first = 0; first < CANDIDATES; first += AT_A_TIME) {
    const branches = await sample.addBranches('old', AT_A_TIME, first);
    await sample.push(project.remote(), ...branches);
    for (const branch of branches) {
      const { task } = await team.coder.call('request_review', { project: 'app', branch });
      await team.person.call('task_close', { task, reason: 'Not needed' });
    }
    await sample.push(project.remote(), '--delete', ...branches);
    await sample.deleteBranches(branches);
  }
}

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
  return Project.with({ prepareHome: fillTrail }, async (old) => {
    await fillCandidates(old);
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
