import { type ChildProcess, fork, type Serializable } from 'node:child_process';
import { once } from 'node:events';
import type { Figure } from './figure.js';
import { inLargeHome } from './large-home.js';
import { percentile } from './measure.js';

const WORKING = 20;
const CHANGES_EACH = 10;

async function nextFrom<Answer>(child: ChildProcess, message?: Serializable): Promise<Answer> {
  if (message) child.send(message);
  const failed = once(child, 'exit').then(() => Promise.reject(new Error(`${child.spawnargs.at(-1)} has ended.`)));
  return (await Promise.race([once(child, 'message'), failed]))[0];
}

/** Any error, in a worker, a waiter or a probe, ends the benchmark. */
export function crowd(): Promise<Figure[]> {
  return inLargeHome(WORKING, async (project, workers) => {
    const { sample, service, team } = project;
    const branches = await sample.addBranches('work', WORKING * CHANGES_EACH);
    const [bare, prober] = [
      fork(new URL('bare-route.ts', import.meta.url)),
      fork(new URL('prober.ts', import.meta.url)),
    ];
    try {
      const [bareUrl] = await Promise.all([nextFrom<string>(bare), nextFrom(prober)]);
      await nextFrom(
        prober,
        [service.url, bareUrl].map((url) => ({ url, token: team.cto.token })),
      );
      const work = Promise.all(
        workers.map(async (worker) => {
          for (const branch of branches.splice(0, CHANGES_EACH)) {
            await sample.push(project.remote(worker), branch);
            await project.land(await project.approve(branch, worker));
          }
        }),
      ).then(() => prober.send('stop'));
      const [[own = [], beside = []]] = await Promise.all([nextFrom<number[][]>(prober), work]);

      const at = (what: string, share: number): Figure => {
        const reference = { name: 'a bare fastify route', value: percentile(beside, share) };
        return { what: `whoami ${what} in a crowd`, unit: 'ms', value: percentile(own, share), reference };
      };
      return [{ ...at('p99', 0.99), most: 2 }, at('median', 0.5)];
    } finally {
      for (const child of [bare, prober]) child.kill();
    }
  });
}
