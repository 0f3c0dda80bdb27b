import { join } from 'node:path';
import { expect } from 'vitest';
import { Checkout, type Files, startTeam, type Team, type TeamOptions } from '../support/team.js';

export const PATIENCE = { timeout: 30_000, interval: 50 };

export async function mirrorOf(team: Team) {
  const { mirrors } = await team.coder.show_mirror({ project: 'app' });
  return mirrors[0]!;
}

/** Waits until the mirror, left to itself, has come to look like this. */
export function mirrorBecomes(team: Team, expected: object) {
  return expect.poll(() => mirrorOf(team), PATIENCE).toMatchObject(expected);
}

export async function landFiles(team: Team, files: Files) {
  return (await team.land(await team.approved(files))).commit;
}

export async function eventsOf(team: Team, kind: string) {
  return (await team.human.read_trail({ kind })).events;
}

/** A team whose project is mirrored to a plain bare repository. The poll is too slow to play a part in a test. */
export async function startMirrored(options?: TeamOptions) {
  const team = await startTeam(options);
  const upstream = new Checkout(join(team.root, 'upstream.git'));
  await team.source.git('clone', '--quiet', '--bare', '.', upstream.folder);
  await team.human.set_forge({ project: 'app', mirror: { url: upstream.folder, pollSeconds: 3600 } });
  await mirrorBecomes(team, { state: 'current' });

  /** Commits on top of upstream's main, or of `from`, and pushes that to a ref there. */
  async function pushUpstream(files: Files, ref = 'refs/heads/main', from = 'refs/heads/main') {
    await team.source.git('fetch', '--quiet', upstream.folder, from);
    await team.source.git('checkout', '--quiet', '--detach', 'FETCH_HEAD');
    const commit = await team.source.commit(files);
    await team.source.git('push', '--quiet', upstream.folder, `HEAD:${ref}`);
    return commit;
  }

  return {
    team,
    upstream,
    pushUpstream,
    sync: () => team.human.sync_mirror({ project: 'app' }),
    submitUpstream: (ref: string, more = {}) => team.coder.submit_upstream({ project: 'app', ref, ...more }),
  };
}
