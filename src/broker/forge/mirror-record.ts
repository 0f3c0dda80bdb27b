import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import { type CommitId, SERVICE } from '../../protocol/ids.js';
import type { Branch } from '../landing/branches.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { recordDivergence } from './upstream-commits.js';

/** How the last attempt to mirror a project ended. */
export interface MirrorAttempt {
  project: string;
  url: string;
  checkedAt: string | null;
  nextAt: string | null;
  failure: string | null;
  failingSince: string | null;
  /** One on each line. */
  differingTags: string;
}

/** What was last seen of a protected branch upstream. */
export interface Sighting {
  upstream: CommitId | null;
  upstreamOnly: number;
  /** The place in the trail of the last move that upstream is known to have. */
  mirroredSeq: number;
}

export function lastAttempt(broker: Broker, project: string, url: string): MirrorAttempt | undefined {
  return broker.one('SELECT * FROM mirrors WHERE project = ? AND url = ?', project, url);
}

export function sightingOf(broker: Broker, { project, branch }: Branch): Sighting | undefined {
  return broker.one('SELECT * FROM mirror_branches WHERE project = ? AND branch = ?', project, branch);
}

/** What was seen at another URL says nothing about this one. */
export function beginMirror(broker: Broker, project: string, url: string): void {
  if (lastAttempt(broker, project, url)) return;
  broker.atomically(() => {
    broker.run('DELETE FROM mirror_branches WHERE project = ?', project);
    broker.run('INSERT OR REPLACE INTO mirrors (project, url) VALUES (?, ?)', project, url);
  });
}

function saveSighting(broker: Broker, { project, branch }: Branch, seen: Sighting): void {
  const sql = 'INSERT OR REPLACE INTO mirror_branches VALUES (?, ?, ?, ?, ?)';
  broker.run(sql, project, branch, seen.upstream, seen.upstreamOnly, seen.mirroredSeq);
}

function mirrorEvent<Name extends EventIn<'mirror'>>(
  broker: Broker,
  kind: Name,
  { project, branch }: Branch,
  body: OwnFields<Name, 'project' | 'branch'>,
): void {
  appendEvent(broker, kind, SERVICE, `${project}:${branch}`, { project, branch, ...body } as EventBody<Name>);
}

/** `strays` are the commits that upstream has beyond the tip. */
export function recordSighting(broker: Broker, branch: Branch, upstream: CommitId | null, strays: CommitId[]): void {
  const before = sightingOf(broker, branch);
  const mirroredSeq = upstream === branch.tip ? branch.movedSeq : (before?.mirroredSeq ?? 0);
  const isNews = before?.upstream !== upstream || before.upstreamOnly !== strays.length;
  if (!isNews && before.mirroredSeq === mirroredSeq) return;
  broker.atomically(() => {
    saveSighting(broker, branch, { upstream, upstreamOnly: strays.length, mirroredSeq });
    recordDivergence(broker, branch.project, branch.branch, strays);
    if (strays.length > 0)
      mirrorEvent(broker, 'mirror.diverged', branch, { tip: branch.tip, upstream, commits: strays.length });
  });
}

export function recordPush(broker: Broker, branch: Branch): void {
  broker.atomically(() => {
    saveSighting(broker, branch, { upstream: branch.tip, upstreamOnly: 0, mirroredSeq: branch.movedSeq });
    mirrorEvent(broker, 'mirror.pushed', branch, { commit: branch.tip });
  });
}

export function wasPushedHere(broker: Broker, project: string, tag: string): boolean {
  const sql = `SELECT 1 FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind = 'action.allowed' AND body ->> 'action' = 'git.push.tag'`;
  return !!broker.one(sql, `${project}:${tag}`);
}

export function recordTags(broker: Broker, project: string, pushed: string[], differing: string[]): void {
  broker.run('UPDATE mirrors SET differingTags = ? WHERE project = ?', differing.join('\n'), project);
  if (pushed.length > 0)
    appendEvent(broker, 'mirror.tagged', SERVICE, project, { count: pushed.length, tags: pushed.slice(0, 20) });
}

/** The trail gets the start and the end of an outage, and none of the attempts between. */
export function recordAttempt(
  broker: Broker,
  project: string,
  url: string,
  failure: string | null,
  nextAt: Date,
): void {
  const since = lastAttempt(broker, project, url)?.failingSince;
  const sql = 'UPDATE mirrors SET checkedAt = ?, nextAt = ?, failure = ?, failingSince = ? WHERE project = ?';
  broker.atomically(() => {
    broker.run(sql, now(), nextAt.toISOString(), failure, failure && (since ?? now()), project);
    if (failure && !since) appendEvent(broker, 'mirror.failed', SERVICE, project, { message: failure });
    if (!failure && since) appendEvent(broker, 'mirror.recovered', SERVICE, project, { since });
  });
}
