import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { endSharedGit } from '../../src/git/kept-git.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { Admin } from './admin.js';
import { Aims, type Life } from './aims.js';
import { checkReceipts } from './check-receipts.js';
import { readHistory } from './history.js';
import { type Report, tally } from './report.js';
import { git, type Scene } from './scene.js';
import { type ServiceProcess, serve } from './serve.js';
import { setScene } from './set-scene.js';
import { examineWreck, TRACES } from './wreck.js';

/** A service that does not get as far as its kill in this time is stuck, however busy the machine is. */
const STUCK_MS = 90_000;

/** What befalls the service. */
export interface Fault {
  home: string;
  /** Further variables for the service. */
  env?: NodeJS.ProcessEnv;
  /** Ends the service at once, and resolves when the home can be read again. */
  strike(service: ServiceProcess, scene: Scene): Promise<unknown>;
}

export interface ChaosOptions {
  kills: number;
  /** By default a SIGKILL, of which half spare the service's children. */
  fault?: Fault;
  /** Stops the killing early. The checks still run. */
  signal?: AbortSignal;
  onKill?: (kills: number, resumeMs: number[]) => void;
}

function sigkill(folder: string): Fault {
  return {
    home: join(folder, 'home'),
    strike(service) {
      service.signal('SIGKILL', Math.random() < 0.5 ? 'service' : 'group');
      return service.ended;
    },
  };
}

function checkLog(file: string): void {
  const lines = readFileSync(file, 'utf8').split('\n');
  const error = lines.find((line) => /"level":[56]0/.test(line));
  if (error) throw new Error(`The service logged an error: ${error}`);
}

/** Kills a busy service again and again. It throws at the first broken promise, and leaves the evidence in `folder`. */
export async function runChaos(folder: string, options: ChaosOptions): Promise<Report> {
  const { fault = sigkill(folder), signal, onKill } = options;
  const { home, scene, agents } = await setScene(folder, fault.home);
  const { line, env, receipts } = scene;
  const person = line.caller(scene.tokens.get('human') as string);
  const [admin, aims] = [new Admin(scene), new Aims(scene)];
  const traces = Object.fromEntries(TRACES.map((trace) => [trace, 0])) as Report['traces'];
  const logFile = join(folder, 'service.log');
  let service: ServiceProcess | undefined;
  let kills = 0;
  let busy = true;
  const keepUp = async (work: () => Promise<void>): Promise<void> => {
    while (busy) await work();
  };
  const working = Promise.all([
    ...agents.map((agent) => keepUp(() => agent.makeChange()).then(() => agent.checkLastPush())),
    keepUp(() => admin.takeTurn(() => busy)),
  ]);
  // It is awaited only while a service lives.
  working.catch(() => {});

  /** Starts a service, and gives what `during` gives, unless the service ends or sticks or an agent is wronged first. */
  async function live<Result>(during: (life: Life) => Promise<Result>): Promise<Result> {
    const log = openSync(logFile, 'w');
    const { url, ended } = (service = serve(home.root, { env: { ...env, ...fault.env }, log }));
    closeSync(log);
    const over = new AbortController();
    const died = ended.then((how) => Promise.reject(new Error(`The service ended by itself: ${how}.`)));
    const stuck = setTimeout(STUCK_MS, undefined, over).then(() => Promise.reject(new Error('The service is stuck.')));
    const ready = async (): Promise<void> => line.open((await url) ?? (await died));
    return Promise.race([during({ ready, over: over.signal }), died, stuck, working.then(() => stuck)]).finally(() =>
      over.abort(),
    );
  }

  try {
    while (kills < options.kills && !signal?.aborted) {
      await live((life) => aims.awaitInstant(life));
      line.cut();
      await fault.strike(service as ServiceProcess, scene);
      kills++;
      for (const trace of await examineWreck(home)) traces[trace]++;
      checkLog(logFile);
      onKill?.(kills, aims.resumeMs);
    }
    busy = false;
    const history = await live(async ({ ready }) => {
      await ready();
      await working;
      const found = await readHistory(scene, person);
      await checkReceipts(scene, found, person);
      return found;
    });
    service?.signal('SIGKILL', 'group');
    await service?.ended;
    checkLog(logFile);

    const landed = history.length;
    const gated = (await verifyHome(home.root)).branches[0]?.gated;
    if (gated !== landed) throw new Error(`${landed} changes landed, and ${gated} were gated.`);
    await git(env, scene.served, ['fsck', '--strict', '--no-dangling']);
    const [happened, refused] = [tally(history, admin), receipts.length - landed];
    return { kills, traces, happened, landed, refused, setbacks: scene.setbacks, resumeMs: aims.resumeMs };
  } finally {
    busy = false;
    line.cut();
    service?.signal('SIGKILL', 'group');
    await service?.ended;
    // Those that verify started would keep the disk busy.
    await endSharedGit(scene.served);
  }
}
