import { forgePlaceOf } from '../../protocol/forge-place.js';
import type { CommitId } from '../../protocol/ids.js';
import type { MirroredBranch, MirrorView } from '../../protocol/operations/forge.js';
import type { InboxItem } from '../../protocol/operations/messages.js';
import { projectsSeenBy, type Viewer } from '../authority/sight.js';
import { forgeFailureOf } from '../forge/forge-failures.js';
import { lastAttempt, type Sighting, sightingOf } from '../forge/mirror-record.js';
import { followedPulls } from '../forge/pull-requests.js';
import { openTaskBringing } from '../forge/upstream-commits.js';
import type { Branch } from '../landing/branches.js';
import { protectedBranches } from '../landing/protected-branches.js';
import { type Project, projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';

const UNSEEN: Sighting = { upstream: null, upstreamOnly: 0, mirroredSeq: 0 };

function lagOf(broker: Broker, of: Branch, { mirroredSeq }: Sighting): Pick<MirroredBranch, 'behind' | 'behindSince'> {
  const sql = `SELECT count(*) AS behind, coalesce(min(endedAt), (SELECT at FROM events WHERE seq = ?)) AS behindSince
    FROM landings WHERE project = ? AND branch = ? AND endedSeq > ? AND state = 'landed'`;
  return broker.one(sql, of.movedSeq, of.project, of.branch, mirroredSeq) as ReturnType<typeof lagOf>;
}

function branchView(broker: Broker, of: Branch, tip: CommitId, seen: Sighting): MirroredBranch {
  const { project, branch } = of;
  const { upstream, upstreamOnly } = seen;
  const state = upstream === tip ? 'current' : upstreamOnly > 0 ? 'diverged' : 'behind';
  const lags = state === 'behind' || (state === 'diverged' && of.movedSeq > seen.mirroredSeq);
  const task = state === 'diverged' && upstream && openTaskBringing(broker, project, branch, upstream);
  const lag = lags ? lagOf(broker, of, seen) : { behind: 0, behindSince: null };
  return { branch, state, tip, upstream, ...lag, upstreamOnly, task: task || null };
}

function forgeView(broker: Broker, project: Project): MirrorView['forge'] {
  const place = forgePlaceOf(project);
  if (!place) return null;
  const pullRequests = followedPulls(broker, { project: project.name, repository: place.url })
    .filter(({ state }) => state === 'open')
    .map(({ number, url, account, task, refusal }) => ({
      number,
      url,
      account,
      task,
      refusal: refusal?.message ?? null,
    }));
  const { failure = null, since = null } = forgeFailureOf(broker, project.name) ?? {};
  return { kind: place.kind, url: place.url, pullRequests, failure, failingSince: since };
}

export function mirrorView(broker: Broker, name: string): MirrorView | undefined {
  const project = projectNamed(broker, name);
  if (!project.mirror) return undefined;
  const { url } = project.mirror;
  const attempt = lastAttempt(broker, name, url);
  const branches = protectedBranches(broker, project).flatMap((branch) =>
    branch.tip ? branchView(broker, branch, branch.tip, (attempt && sightingOf(broker, branch)) ?? UNSEEN) : [],
  );
  const worst = (['diverged', 'behind'] as const).find((state) => branches.some((branch) => branch.state === state));
  return {
    project: name,
    url,
    state: attempt?.failure ? 'failing' : (worst ?? 'current'),
    branches,
    differingTags: attempt?.differingTags.split('\n').filter(Boolean) ?? [],
    checkedAt: attempt?.checkedAt ?? null,
    failure: attempt?.failure ?? null,
    failingSince: attempt?.failingSince ?? null,
    nextAt: attempt?.nextAt ?? null,
    forge: forgeView(broker, project),
  };
}

export function mirrorViews(broker: Broker, viewer: Viewer, only?: string): MirrorView[] {
  return (only ? [only] : projectsSeenBy(broker.business, viewer)).flatMap((name) => mirrorView(broker, name) ?? []);
}

/** One for a project, since an outage of the forge stops both. */
function failureAlarm({ project, forge, ...mirror }: MirrorView): InboxItem[] {
  const [what, { failure, failingSince: at }] =
    forge && !mirror.failure ? ['Following the pull requests', forge] : ['The mirror', mirror];
  if (!failure) return [];
  const summary = `${what} fails: ${failure.slice(0, 260)}`;
  return [{ kind: 'mirror', subject: project, summary, next: `landgate mirror sync ${project}`, at }];
}

/** A divergence leaves the inbox once a task brings it in: from then on that task is what waits. */
export function mirrorAlarms(broker: Broker, viewer: Viewer): InboxItem[] {
  return mirrorViews(broker, viewer).flatMap((mirror): InboxItem[] => [
    ...mirror.branches
      .filter(({ state, task }) => state === 'diverged' && !task)
      .map(({ branch, upstreamOnly }) => ({
        kind: 'mirror' as const,
        subject: `${mirror.project}:${branch}`,
        summary: `Upstream's ${branch} has ${upstreamOnly} ${upstreamOnly === 1 ? 'commit' : 'commits'} that never landed here, so it is not mirrored.`,
        next: `landgate submit --project ${mirror.project} --from-upstream ${branch}`,
        at: null,
      })),
    ...failureAlarm(mirror),
  ]);
}
