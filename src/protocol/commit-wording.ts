import { ruleOf, shortCommit } from './ids.js';
import type { Arrival, LandingGrounds } from './operations/audit.js';
import type { Output } from './operations/operations.js';
import { oneLine } from './plain-text.js';

/** Lines by their label. A label with no lines is not shown. */
export type LabelledLines = Record<string, string[]>;

const cited = (words: string): string => `“${oneLine(words)}”`;

export function commitFacts({ author, pushers, tasks }: Output<'show_commit'>): LabelledLines {
  return {
    'Git author': [oneLine(author)],
    'Pushed by': pushers,
    'Submitted in': tasks.map(({ task, state }) => `${task} (${state})`),
  };
}

/** For a commit with no arrival. */
export function neverLanded({ tasks }: Output<'show_commit'>): string {
  const replacedIn = tasks.filter(({ state }) => state === 'landed').map(({ task }) => task);
  const why = replacedIn.length > 0 ? ` What landed of ${replacedIn.join(', ')} was a later round, without it.` : '';
  return `This commit has never landed on a protected branch.${why}`;
}

export function arrivalTitle({ branch, how, commit, rewritten }: Arrival): string {
  const moved = shortCommit(commit);
  return {
    landed: rewritten ? `Its change landed on ${branch}, rewritten as ${moved}` : `Landed on ${branch} with ${moved}`,
    adopted: `Already on ${branch} when it became protected, at ${moved}`,
    created: `On ${branch} since it was started, at ${moved}`,
    accepted: `Put on ${branch} outside Landgate, and accepted with ${moved}`,
  }[how];
}

function verdictLine(given: LandingGrounds['verdicts'][number]): string {
  const { instance, verdict, candidate, carriedFrom, dismissedBy, lapsed } = given;
  return [
    `${instance} ${verdict === 'approve' ? 'approved' : 'asked for changes to'} ${candidate}`,
    carriedFrom && `carried from ${carriedFrom}`,
    dismissedBy && `dismissed by ${dismissedBy}`,
    lapsed && 'which lapsed',
  ]
    .filter(Boolean)
    .join(', ');
}

function gateRunLine({ run, job, steps }: LandingGrounds['gateRuns'][number]): string {
  return `${run}${job ? `, job ${job}` : ''}: ${steps.map(({ name, state }) => `${name} ${state}`).join(', ')}`;
}

function landingFacts(landing: LandingGrounds): LabelledLines {
  const { task, title, candidate, verdicts, decision, resolvedBy, ruleSetBy, gateRuns, waiver, reconciledBy } = landing;
  const approver = ruleSetBy ? `the rule ${ruleOf(resolvedBy)}, which ${ruleSetBy} set` : resolvedBy;
  const untested = waiver || reconciledBy ? 'No gate run' : 'No gate run, since no step applied';
  return {
    Task: [`${task} ${cited(title)}, as ${candidate}`],
    'Written by': [landing.authors.join(', ')],
    'Reviewed by': verdicts.length > 0 ? verdicts.map(verdictLine) : ['Nobody'],
    'Approved by': [`${approver}, in ${decision}`],
    'Tested by': gateRuns.length > 0 ? gateRuns.map(gateRunLine) : [untested],
    'Gate waived by': waiver ? [`${waiver.by}${waiver.used ? '' : ', but it passed'}: ${cited(waiver.reason)}`] : [],
    Quarantined: landing.quarantines.map(({ test, by, reason }) => `${cited(test)}, by ${by}: ${cited(reason)}`),
    Combined: landing.combined.map((file) => `${oneLine(file.path)} (${file.with})`),
    'Accepted by': reconciledBy ? [`${reconciledBy}, who found it on the drifted branch`] : [],
  };
}

export function arrivalFacts({ branch, how, by, at, reason, stillThere, landing }: Arrival): LabelledLines {
  const label = { landed: 'Landed by', adopted: 'Protected by', created: 'Started by', accepted: 'Accepted by' }[how];
  return {
    ...(landing && landingFacts(landing)),
    [label]: [`${by}, at ${at.slice(0, 19)}Z${reason ? `: ${cited(reason)}` : ''}`],
    'Since then': stillThere ? [] : [`${branch} has been rewritten without it`],
  };
}
