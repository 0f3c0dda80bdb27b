import { closeSync, openSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { peekRef } from '../../src/git/refs.js';
import { branchRef } from '../../src/protocol/ids.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { git, type Scene } from './agent.js';
import { checkReceipts } from './check-receipts.js';
import { type ServiceProcess, serve } from './serve.js';
import { setScene } from './set-scene.js';
import { examineWreck, TRACES, type Trace } from './wreck.js';

/** A service that lands nothing for this long is stuck, however busy the machine is. */
const STUCK_MS = 300_000;
const LONGEST_WAIT_MS = 600;

/** A landing holds its intent for milliseconds, which few blind kills would hit, so some wait for git to lock the ref. */
const AIMS = ['anywhere', 'ref-update', 'anywhere', 'start-up', 'anywhere', 'ref-update', 'anywhere'] as const;

export interface Report {
  kills: number;
  /** How many kills left each thing half done. */
  traces: Record<Trace, number>;
  landed: number;
  refused: number;
  /** From the start of each process to the first time that it moved `main`. */
  resumeMs: number[];
}

export interface ChaosOptions {
  kills: number;
  /** Stops the killing early. The checks still run. */
  signal?: AbortSignal;
  onKill?: (report: Report) => void;
}

/** Resolves when git next takes or gives up its lock on `main`. */
function refTouched({ served }: Scene, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    watch(join(served, 'refs', 'heads'), { signal }, (_, name) => name === 'main.lock' && resolve());
  });
}

async function landingResumes({ served }: Scene, signal: AbortSignal): Promise<void> {
  const before = await peekRef(served, branchRef('main'));
  while ((await peekRef(served, branchRef('main'))) === before) await setTimeout(10, undefined, { signal });
}

function checkLog(file: string): void {
  const lines = readFileSync(file, 'utf8').split('\n');
  const error = lines.find((line) => /"level":[56]0/.test(line));
  if (error) throw new Error(`The service logged an error: ${error}`);
}

/** Kills a busy service again and again. It throws at the first broken promise, and leaves the evidence in `folder`. */
export async function runChaos(folder: string, { kills, signal, onKill }: ChaosOptions): Promise<Report> {
  const { home, scene, agents } = await setScene(folder);
  const { line, env } = scene;
  const traces = Object.fromEntries(TRACES.map((trace) => [trace, 0])) as Report['traces'];
  const report: Report = { kills: 0, traces, landed: 0, refused: 0, resumeMs: [] };
  const logFile = join(folder, 'service.log');
  let service: ServiceProcess | undefined;
  let startUpMs = 0;
  let busy = true;
  const working = Promise.all(
    agents.map(async (agent) => {
      while (busy) await agent.makeChange();
      await agent.checkLastPush();
    }),
  );

  /** Starts a service, and gives what `during` gives, unless the service ends or sticks or an agent is wronged first. */
  async function live(during: (ready: () => Promise<void>, over: AbortSignal) => Promise<unknown>): Promise<void> {
    const log = openSync(logFile, 'w');
    const { url, ended } = (service = serve(home.root, { env, log }));
    closeSync(log);
    const over = new AbortController();
    const died = ended.then((how) => Promise.reject(new Error(`The service ended by itself: ${how}.`)));
    const stuck = setTimeout(STUCK_MS, undefined, over).then(() => Promise.reject(new Error('The service is stuck.')));
    const ready = async (): Promise<void> => line.open((await url) ?? (await died));
    await Promise.race([during(ready, over.signal), died, stuck, working.then(() => stuck)]).finally(() =>
      over.abort(),
    );
  }

  async function awaitInstant(ready: () => Promise<void>, over: AbortSignal): Promise<void> {
    const aim = AIMS[report.kills % AIMS.length];
    // Most of a start goes on loading code. Recovery is at its end.
    if (aim === 'start-up') return setTimeout(startUpMs * (0.6 + 0.4 * Math.random()));
    const started = performance.now();
    await ready();
    startUpMs = performance.now() - started;
    await landingResumes(scene, over);
    report.resumeMs.push(performance.now() - started);
    await setTimeout(aim === 'anywhere' ? Math.random() * LONGEST_WAIT_MS : 20);
    if (aim === 'ref-update') await refTouched(scene, over);
  }

  try {
    while (report.kills < kills && !signal?.aborted) {
      await live(awaitInstant);
      line.cut();
      service?.signal('SIGKILL', Math.random() < 0.5 ? 'service' : 'group');
      await service?.ended;
      report.kills++;
      for (const trace of await examineWreck(home)) traces[trace]++;
      checkLog(logFile);
      onKill?.(report);
    }
    busy = false;
    await live(async (ready) => {
      await ready();
      await working;
      await checkReceipts(scene, line.caller(scene.tokens.get('human') as string));
    });
    checkLog(logFile);
  } finally {
    line.cut();
    service?.signal('SIGKILL', 'group');
    await service?.ended;
  }

  const { branches } = await verifyHome(home.root);
  await git(env, scene.served, ['fsck', '--strict', '--no-dangling']);
  const landed = scene.receipts.filter(({ landedAs }) => landedAs).length;
  if (branches[0]?.gated !== landed) throw new Error(`${landed} changes landed, and ${branches[0]?.gated} were gated.`);
  return { ...report, landed, refused: scene.receipts.length - landed };
}
