import type { Call } from '../../src/protocol/client.js';
import { landingEvents } from '../../src/protocol/events/landings.js';
import type { TrailEvent } from '../../src/protocol/operations/trail.js';
import { git, type Scene } from './scene.js';

/** One landing, as git has it. */
interface OnBranch {
  /** The last of its commits. */
  commit: string;
  /** The second parent of a merge. */
  merged: string | undefined;
  decision: string;
  strategy: 'merge' | 'squash' | 'rebase';
  /** What it leaves at each path that it changes. */
  blobs: Record<string, string>;
}

/** With what the trail adds. */
export interface LandedChange extends OnBranch {
  wasRegenerated: boolean;
  neededJob: boolean;
  wasByRule: boolean;
  /** It went before one that was queued earlier and waited for a job. */
  hasPassed: boolean;
}

async function readBranch({ env, served }: Scene): Promise<OnBranch[]> {
  const format = '--format=%x00%H%x01%P%x01%s%x01%(trailers:key=Landgate-Decision,valueonly)%x01';
  const options = ['--raw', '--no-abbrev', '--no-renames', '--first-parent', '--min-parents=1', '--reverse'];
  const log = await git(env, served, ['log', format, ...options, 'refs/heads/main']);
  const landings: OnBranch[] = [];
  let blobs: OnBranch['blobs'] = {};
  for (const entry of log.split('\0').slice(1)) {
    const [commit = '', parents = '', subject = '', decision, raw = ''] = entry.split('\x01').map((one) => one.trim());
    for (const [, blob = '', path = ''] of raw.matchAll(/ (\w+) \w\t(.*)/g)) blobs[path] = blob;
    if (!decision) continue;
    const merged = parents.split(' ')[1];
    const strategy = merged ? 'merge' : /\(T-\d+\)$/.test(subject) ? 'squash' : 'rebase';
    landings.push({ commit, merged, decision, strategy, blobs });
    blobs = {};
  }
  if (Object.keys(blobs).length > 0) throw new Error('main ends in a commit that is no landing.');
  return landings;
}

async function readEvents(person: Call, kind: string): Promise<TrailEvent[]> {
  const events: TrailEvent[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await person('read_trail', { kind, cursor });
    events.push(...page.events);
    if (!page.cursor) return events;
    cursor = page.cursor;
  }
}

/** The landings on `main`, oldest first. */
export async function readHistory(scene: Scene, person: Call): Promise<LandedChange[]> {
  const queuedAt = new Map((await readEvents(person, 'landing.queued')).map(({ subject, seq }) => [subject, seq]));
  const landed = (await readEvents(person, 'landing.landed')).map(({ subject, body }) => ({
    ...landingEvents['landing.landed'].body.parse(body),
    queued: Number(queuedAt.get(subject)),
  }));
  return (await readBranch(scene)).map((found, index) => {
    const event = landed[index];
    if (event?.commit !== found.commit) throw new Error(`The trail does not have ${found.commit} in its place.`);
    return {
      ...found,
      wasRegenerated: !!event.combined?.length,
      neededJob: !!event.jobRuns?.length,
      wasByRule: !!event.resolvedBy?.startsWith('rule:'),
      hasPassed: landed.slice(index + 1).some(({ queued, jobRuns }) => queued < event.queued && !!jobRuns?.length),
    };
  });
}
