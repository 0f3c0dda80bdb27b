import { setTimeout as sleep } from 'node:timers/promises';
import type { Member } from '../local-service.js';
import type { Figure } from './figure.js';
import { percentile, timed } from './measure.js';
import { Project } from './project.js';

const WAITING = 200;
const WORKING = 20;
const CHANGES_EACH = 10;
const PAUSE_MS = 10;

async function addCoders({ service }: Project, prefix: string, count: number): Promise<Member[]> {
  const coders: Member[] = [];
  for (let index = 0; index < count; index++) {
    const { name } = await service.person.call('add_instance', { name: `${prefix}-${index}`, role: 'coder' });
    coders.push(await service.member(name));
  }
  return coders;
}

async function probe({ team }: Project, goOn: (taken: number) => boolean): Promise<number[]> {
  const samples: number[] = [];
  while (goOn(samples.length)) {
    samples.push(await timed(() => team.cto.call('whoami', {})));
    await sleep(PAUSE_MS);
  }
  return samples;
}

/** Any error, in a worker or a waiter, ends the benchmark. */
export function crowd(): Promise<Figure[]> {
  return Project.with({}, async (project) => {
    const { sample, team } = project;
    const [waiters, workers] = [
      await addCoders(project, 'waiter', WAITING),
      await addCoders(project, 'worker', WORKING),
    ];
    const branches = await sample.addBranches('work', WORKING * CHANGES_EACH);
    const idle = percentile(await probe(project, (taken) => taken < 300), 0.5);

    const woken = Promise.all(waiters.map(({ call }) => call('receive_messages', { wait: true, waitSeconds: 3600 })));
    let working = true;
    const work = Promise.all(
      workers.map(async (worker) => {
        for (const branch of branches.splice(0, CHANGES_EACH)) {
          await sample.push(project.remote(worker), branch);
          await project.land(await project.approve(branch, worker));
        }
      }),
    ).finally(async () => {
      working = false;
      for (const { name } of waiters)
        await team.person.call('send_message', { to: name, class: 'RESULT', body: 'Done' });
    });
    const [busy, answers] = await Promise.all([probe(project, () => working), woken, work]);
    if (answers.some(({ messages }) => messages.length !== 1)) throw new Error('A waiter missed its message.');

    const reference = { name: 'its idle median', value: idle };
    return [{ what: 'whoami p99 in a crowd', unit: 'ms', value: percentile(busy, 0.99), reference, most: 10 }];
  });
}
