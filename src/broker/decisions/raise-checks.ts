import { MERGE } from '../../protocol/actions.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { classify, type AimedAction } from '../authority/classify.js';
import type { Business, Domain, Instance } from '../settings/business.js';
import type { Spec } from './spec.js';

type RaiseInput = Input<'raise_decision'>;

export function checkForm({ action, domain, options, recommendation, approvalChoice, commit }: RaiseInput): Domain {
  if (domain !== 'technical' && domain !== 'delivery') {
    throw new Refusal('invalid-domain', `The domain is technical or delivery, not "${domain}".`);
  }
  const keys = options.map(({ key }) => key);
  if (
    keys.length < 2 ||
    new Set(keys).size < keys.length ||
    options.some(({ key, label }) => !key.trim() || !label.trim())
  ) {
    throw new Refusal('invalid-options', 'A raise needs at least two options, each with a label and a key of its own.');
  }
  const offered = `The keys are: ${keys.join(', ')}.`;
  if (!keys.includes(recommendation)) {
    throw new Refusal('invalid-recommendation', `The recommendation must be exactly one key. ${offered}`);
  }
  if (action === MERGE && approvalChoice !== 'yes') {
    throw new Refusal('invalid-approval-choice', 'The approvalChoice of a merge is always yes.');
  }
  if (!keys.includes(approvalChoice)) {
    throw new Refusal('invalid-approval-choice', `No option has the approvalChoice "${approvalChoice}". ${offered}`);
  }
  if (commit && action !== 'git.push.tag') throw new Refusal('invalid-request', 'commit goes only with git.push.tag.');
  return domain;
}

/** Why a decision for this action could never be used, if it could not. */
export function futilityOf(raiser: Instance, aimed: AimedAction, business: Business): Refusal | undefined {
  const { classification, rule, reason } = classify(raiser, aimed, business);
  if (rule === 'field-writer') return new Refusal('field-writer', reason);
  if (aimed.action === MERGE && classification !== 'cross') return new Refusal('role-cannot-land', reason);
  if (classification !== 'within') return undefined;
  return new Refusal('invalid-request', `${reason} It needs no decision.`, { next: 'Do it without one.' });
}

/**
 * Returns whether the raise cites the spec. `spec` is that of the cited project, if there is such a project, and
 * `concerns` is the project of the target, if it has one.
 */
export function checkCitation(input: RaiseInput, spec: Spec | undefined, concerns: string | undefined): boolean {
  const { project, spec_path, spec_commit } = input;
  if (project === undefined && spec_path === undefined && spec_commit === undefined) return false;
  const invalid = (message: string): Refusal => new Refusal('invalid-spec-citation', message);
  if (project && !spec?.spec_commit) throw invalid(`There is no project ${project} with a spec.`);
  if (!spec || !spec_path || !spec_commit) throw invalid('A citation has project, spec_path and spec_commit.');
  if (concerns && concerns !== project) throw invalid(`${input.target} belongs to ${concerns}, not to ${project}.`);
  if (spec_path !== spec.spec_path) throw invalid(`The spec of ${project} is ${spec.spec_path}.`);
  if (!/^[0-9a-f]{40}$/i.test(spec_commit)) throw invalid('spec_commit must be a full commit id.');
  if (!spec.confirmed) throw new Refusal('spec-unconfirmed', `No person has confirmed the current spec of ${project}.`);
  if (spec_commit.toLowerCase() !== spec.spec_commit) {
    throw new Refusal('stale-spec', `The spec of ${project} is now at ${spec.spec_commit}.`, {
      spec_commit: spec.spec_commit,
    });
  }
  return true;
}
