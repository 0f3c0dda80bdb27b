import { onTestFinished } from 'vitest';
import { resolveAndTell } from '../../src/broker/decisions/answer-decision.js';
import { raiseDecision } from '../../src/broker/decisions/raise-decision.js';
import { branchOf } from '../../src/broker/landing/branches.js';
import type { Lock } from '../../src/broker/landing/lock.js';
import { moveTip } from '../../src/broker/landing/recorded-tips.js';
import { giveVerdict } from '../../src/broker/reviews/give-verdict.js';
import { instanceNamed, parseBusiness } from '../../src/broker/settings/business.js';
import { storeProtection } from '../../src/broker/settings/protection.js';
import { parseRoles, readRoleTexts } from '../../src/broker/settings/roles.js';
import { openBroker } from '../../src/broker/store/open-broker.js';
import { readTrail } from '../../src/broker/store/read-trail.js';
import { checkSubmission, submitRound } from '../../src/broker/tasks/submit-round.js';
import { homeAt, shipped } from '../../src/protocol/home.js';
import type { CandidateId, CommitId, DecisionId } from '../../src/protocol/ids.js';
import { operations, type Request } from '../../src/protocol/operations/operations.js';
import { Refusal } from '../../src/protocol/refusal.js';

export const ROLES = parseRoles(readRoleTexts(shipped('roles')));

export const commit = (digit: number) => String(digit).repeat(40) as CommitId;

export interface Changes {
  instances?: Record<string, unknown>;
  arbiters?: Record<string, string>;
  project?: Record<string, unknown>;
}

/** One instance of each shipped role, a second person named ada, and the project app. */
export function businessWith({ instances, arbiters, project }: Changes = {}, roles = ROLES) {
  const shippedInstances = Object.fromEntries([...ROLES.keys()].map((role) => [role, { role }]));
  return parseBusiness(
    {
      version: 1,
      instances: { ...shippedInstances, ada: { role: 'human' }, ...instances },
      arbiters,
      projects: { app: { gate: { steps: [] }, ...project } },
    },
    roles,
  );
}

/** What the work is refused with, as a caller would get it; undefined if it is not. */
export function refusalOf(work: () => unknown) {
  try {
    work();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.toJSON();
    throw error;
  }
}

/** The broker on a record in memory. It takes git's facts as values, so it needs no repository and no service. */
export function openRecord(changes: Changes = {}) {
  const broker = openBroker({ ...homeAt('unused'), database: ':memory:' }, businessWith(changes));
  onTestFinished(() => broker.close());
  const lock = { broker, project: 'app', settings: broker.business.file } as Lock;
  const who = (name: string) => instanceNamed(broker.business, name);
  storeProtection(lock, { protect: ['main'], defaultBranch: 'main' });
  moveTip(lock, branchOf(broker, 'app', 'main'), commit(0), 'adopted', 0);
  let rounds = 0;

  return {
    broker,
    lock,
    who,
    change(later: Changes) {
      broker.business = businessWith(later);
    },
    /** The next round of T-1. Round N is at `commit(N)`. */
    submit(paths = ['a.txt'], by = 'coder') {
      const input = { project: 'app', branch: 'work' };
      const at = commit(++rounds);
      const facts = { base: commit(0), commit: at, commits: [at], stackedOn: null, subject: 'Work', sameChange: false };
      return submitRound(lock, who(by), input, checkSubmission(broker, who(by), input), {
        ...facts,
        paths,
        joins: [],
        combined: [],
      });
    },
    verdict(by: string, verdict: 'approve' | 'changes', candidate: CandidateId = 'T-1/1') {
      return giveVerdict(lock, who(by), { candidate, verdict, reason: 'I read it.', comments: [] });
    },
    raise(by: string, action: Request<'raise_decision'>['action'], target: string, domain = 'technical') {
      const options = ['yes', 'no'].map((key) => ({ key, label: key }));
      const request = { action, target, domain, options, question: 'May I?', recommendation: 'yes' };
      return raiseDecision(broker, who(by), operations.raise_decision.input.parse(request), []);
    },
    resolve(by: string, decision: DecisionId, choice = 'yes', reason?: string) {
      return resolveAndTell(lock, who(by), { decision, choice, reason });
    },
    events: (kind: string) => readTrail(broker, who('human'), operations.read_trail.input.parse({ kind })).events,
  };
}
