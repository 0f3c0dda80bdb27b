import { identify, standIn, type Visitor } from '../../broker/forge/accounts.js';
import {
  type Bringers,
  linkPull,
  type PullRecord,
  recordPullCommits,
  updatePull,
} from '../../broker/forge/pull-requests.js';
import type { Instance } from '../../broker/settings/business.js';
import { recordRefusal } from '../../broker/store/refusal-record.js';
import { appendEvent } from '../../broker/store/trail.js';
import { requestReview } from '../../git-socket/submit/request-review.js';
import type { CommitId, RefName, TaskId } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import { keepRefusal, type Refusal } from '../../protocol/refusal.js';
import { ForgeRefusal } from '../api/ask-forge.js';
import type { Pull } from '../api/forge-api.js';
import { TooManyPages } from '../api/forge-connection.js';
import { fetchRef, proposedCommits, submittedAs } from '../submit-upstream.js';
import type { Pass } from './pass.js';

/** A forge moves a pull request's ref, and lists the push, a moment after it shows the new head. */
const SETTLE_SECONDS = 30;
const DESCRIPTION_LENGTH = 4000;

/** These lie in the commits, so only a push mends them. */
const LASTING: RefusalCode[] = [
  'already-submitted',
  'ambiguous-base',
  'invalid-object',
  'limit-exceeded',
  'nothing-to-land',
  'submodule-refused',
];

const lasts = ({ code, message }: Refusal): boolean => LASTING.includes(code) || /\bfsck\b/.test(message);

interface Pushers {
  visitors: Visitor[];
  /** Whether that is all of them. `unlisted`: the forge does not list the head's push, at least not yet. */
  extent: 'all' | 'some' | 'unlisted';
}

/** Who has pushed since `before` was the head, or else since the last push before the pull request was opened. */
async function pushersOf({ forge }: Pass, { source, head, openedAt }: Pull, before: CommitId | null): Promise<Pushers> {
  const visitors: Visitor[] = [];
  if (!source) return { visitors, extent: 'some' };
  try {
    for await (const { by, commit, at } of forge.pushesTo(source)) {
      if (visitors.length === 0 && commit !== head) continue;
      if (visitors.length > 0 && commit === before) return { visitors, extent: 'all' };
      visitors.push(by);
      if (at < openedAt) return { visitors, extent: 'all' };
    }
  } catch (error) {
    if (error instanceof TooManyPages) return { visitors, extent: visitors.length > 0 ? 'some' : 'unlisted' };
    // A fork may be closed to Landgate's account.
    if (error instanceof ForgeRefusal && !error.isOutage) return { visitors, extent: 'some' };
    throw error;
  }
  return { visitors, extent: visitors.length > 0 ? 'all' : 'unlisted' };
}

function bringersOf(
  { repository: { broker, project } }: Pass,
  author: Visitor,
  { visitors, extent }: Pushers,
): Bringers {
  const all = [author, ...visitors].map((visitor) => identify(broker, project, visitor));
  const names = [...new Set(all.map(({ name }) => name))];
  const people = names.filter((name) => broker.business.instances.has(name));
  return { names, people, known: extent === 'all' && all.every(({ known }) => known) };
}

function submitterOf({ repository: { broker, project } }: Pass, author: Visitor): Instance {
  const { known, person } = identify(broker, project, author);
  return known && typeof person !== 'string' ? person : standIn(broker, project, author.account);
}

/** Makes the head a round of `task`, or of a new one. The record comes back unchanged while the forge has yet to settle. */
export async function takeRound(
  pass: Pass,
  record: PullRecord,
  pull: Pull & { head: CommitId },
  task?: TaskId,
): Promise<PullRecord> {
  const { repository, signal } = pass;
  const { broker, project } = repository;
  const { number, head, author } = pull;
  const mayWait = (): boolean => pass.mayWaitFor(`${number} ${head}`, SETTLE_SECONDS);
  const caller = (): Instance => submitterOf(pass, author);
  // Of a head that was refused, nothing may have been recorded.
  const pushers = await pushersOf(pass, pull, record.refusal ? null : record.head);
  if (pushers.extent === 'unlisted' && mayWait()) return record;

  const ref = `refs/pull/${number}/head` as RefName;
  try {
    await fetchRef(repository, ref, head, signal);
    // Before the task exists, so that no early run can start on a stranger's code.
    recordPullCommits(broker, project, await proposedCommits(repository, head), bringersOf(pass, author, pushers));
    const title = oneLine(pull.title).slice(0, LIMITS.titleLength) || `Pull request ${number}`;
    const description = pull.description.trim().slice(0, DESCRIPTION_LENGTH) || null;
    const submission = {
      project,
      branch: submittedAs(ref),
      into: pull.base,
      task,
      title,
      pull: { record, description },
    };
    const round = await requestReview(repository, caller, submission, head);
    return broker.atomically(() => {
      appendEvent(broker, 'upstream.submitted', caller().name, round.candidate, {
        project,
        ref,
        commit: head,
        pullRequest: record.url,
      });
      return linkPull(broker, record, caller().name, round.task, head);
    });
  } catch (error) {
    const refusal = keepRefusal(error);
    if (['candidate-changed', 'not-found'].includes(refusal.code) && mayWait()) return record;
    if (!lasts(refusal)) throw refusal;
    recordRefusal(broker, caller().name, task ?? project, refusal, {
      operation: 'submit_upstream',
      project,
      target: ref,
    });
    return updatePull(broker, record, { head, refusal: refusal.toJSON() });
  }
}
