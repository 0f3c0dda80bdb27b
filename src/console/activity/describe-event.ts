import type { TrailEvent } from '../../protocol/operations/trail.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { type Tone, toneOf } from '../parts/badge.js';

export const KIND_FILTERS: [string, string][] = [
  ['', 'Everything'],
  ['action.refused,refusals.counted', 'Refused calls and pushes'],
  ['landing.refused', 'Refused or withdrawn landings'],
  ['landing', 'Landings'],
  ['decision', 'Decisions'],
  ['verdict', 'Verdicts'],
  ['candidate', 'Submissions'],
  ['flag', 'Flags'],
  ['task', 'Tasks'],
  ['gate', 'Gate runs'],
  ['test', 'Quarantines'],
  ['branch', 'Branches'],
  ['tag', 'Removed tags'],
  ['project', 'Projects'],
  ['mirror,forge', 'Mirrors and forges'],
  ['run', "Agents' runs"],
  ['message', 'Messages'],
  ['token', 'Tokens'],
  ['business', 'The business file'],
  ['action.allowed', 'Uses of authority'],
];

/** What the actor did, worded so that the subject follows. */
const VERBS: Record<string, [string, Tone?]> = {
  'branch.adopted': ['began to guard'],
  'branch.drifted': ['found an unexplained move of', 'bad'],
  'branch.green': ['found a green tip on', 'good'],
  'branch.paused': ['paused', 'warn'],
  'branch.pruned': ['deleted the landed branch'],
  'branch.red': ['found a red tip on', 'bad'],
  'business.refused': ['refused', 'bad'],
  'console.signed-in': ['signed in to the console with'],
  'decision.consumed': ['used'],
  'decision.revoked': ['revoked', 'bad'],
  'decision.waived': ['waived the gate for', 'warn'],
  'flag.raised': ['flagged', 'warn'],
  'forge.failed': ['could not follow the pull requests of', 'bad'],
  'forge.recovered': ['follows the pull requests again for', 'good'],
  'gate.asked': ['asked for the gate run'],
  'gate.started': ['started the gate run'],
  'landing.landed': ['landed', 'good'],
  'landing.refused': ['refused the landing of', 'bad'],
  'mirror.diverged': ['found commits upstream that never landed on', 'warn'],
  'mirror.failed': ['could not mirror', 'bad'],
  'mirror.pushed': ['mirrored'],
  'mirror.recovered': ['reached the mirror again for', 'good'],
  'mirror.tagged': ['mirrored tags of'],
  'notify.failed': ['could not notify', 'bad'],
  'project.available': ['resumed service for', 'good'],
  'project.removed': ['removed the project', 'warn'],
  'project.unavailable': ['suspended service for', 'bad'],
  'review.requested': ['asked for a review of'],
  'tag.removed': ['removed the tag', 'warn'],
  'task.backporting': ['asked to backport'],
  'task.exempted': ['lifted the pause for', 'warn'],
  'task.held': ['held', 'warn'],
  'task.prioritized': ['changed the priority of'],
  'task.retried': ['asked to retry'],
  'task.reverting': ['asked to revert', 'warn'],
  'thread.reopened': ['reopened a thread on'],
  'thread.replied': ['replied in a thread on'],
  'thread.resolved': ['resolved a thread on'],
  'thread.started': ['commented on'],
  'test.excused': ['passed over failed tests in quarantine in', 'warn'],
  'token.created': ['made the token'],
  'token.revoked': ['revoked the token', 'warn'],
  'verdict.carried': ['had a verdict carried to'],
  'verdict.dismissed': ['dismissed a verdict on', 'warn'],
};

interface Description {
  tone: Tone;
  did: string;
  subject: string | null;
  code?: string;
  detail?: string;
}

function verbOf({ kind, subject, body }: TrailEvent, field: (name: string) => string | undefined): [string, Tone?] {
  const state = field('state') ?? '';
  switch (kind) {
    case 'action.allowed':
      return [`used ${field('action')} on`];
    case 'action.refused':
      return [`was refused ${oneLine(field('operation') ?? field('action') ?? 'a call')}`, 'bad'];
    case 'refusals.counted': {
      const counts = Object.entries(body.codes ?? {}).map(([code, count]) => `${count} ${code}`);
      return [`counted further refusals (${counts.join(', ')}) of`, 'bad'];
    }
    case 'test.quarantined':
      return [`quarantined ${oneLine(field('test') ?? '')} until ${field('until')?.slice(0, 10)} in`, 'warn'];
    case 'test.lifted':
      return [`lifted the quarantine of ${oneLine(field('test') ?? '')} in`];
    case 'verdict.given':
      return field('verdict') === 'approve' ? ['approved', 'good'] : ['asked for changes to', 'warn'];
    case 'decision.resolved':
      return [state || 'resolved', toneOf(state)];
    case 'decision.overridden':
      return [`overrode the refusal by ${field('by')} of`, 'warn'];
    case 'verdict.lapsed':
      return [`ended the approval by ${field('reviewer')} of`, 'warn'];
    case 'gate.ended':
      return [`recorded ${state} for the gate run`, toneOf(state)];
    case 'run.started':
      return [`launched ${field('instance')} as`];
    case 'run.ended':
      return [`recorded ${state} for the run`, toneOf(state)];
    case 'launching.on':
    case 'launching.off':
      return [`switched ${kind.replace('.', ' ')}${subject ? ' for' : ''}`];
    case 'message.sent':
      return [`sent ${field('instance')} the message`];
    default:
      // A kind is FAMILY.VERB, and most verbs read well as they are.
      return VERBS[kind] ?? [kind.slice(kind.indexOf('.') + 1).replaceAll('-', ' ')];
  }
}

export function describeEvent(event: TrailEvent): Description {
  const { kind, subject, body } = event;
  const field = (name: string): string | undefined => {
    const value = body[name];
    if (Array.isArray(value)) return value.join(', ');
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  };
  const [did, tone = 'plain'] = verbOf(event, field);
  const words = ['message', 'reason', 'waiveGate', 'question', 'title', 'note', 'reviewers'].map(field).find(Boolean);
  const move = field('to') && `From ${field('from') ?? 'nobody'} to ${field('to')}`;
  const commit = ['landing.landed', 'candidate.submitted'].includes(kind) ? field('commit') : undefined;
  return {
    tone,
    did,
    subject: ((kind.startsWith('landing.') || kind === 'verdict.lapsed') && field('candidate')) || subject,
    code: field('code') ?? (commit && shortCommit(commit)),
    detail: words ?? move,
  };
}
