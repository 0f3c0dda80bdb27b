import { touches } from '../../protocol/globs.js';
import type { MissingReview } from '../../protocol/missing-review.js';
import type { ProjectSettings, ReviewRule } from '../../protocol/settings/project-settings.js';
import { isNamedIn } from '../authority/is-named-in.js';
import type { Instance } from '../settings/business.js';

/** A rule of the project's, or one of CODEOWNERS, which has a `source` and its owners as they are written there. */
export interface AppliedRule extends ReviewRule {
  source?: string;
}

interface ReviewFacts {
  project: Pick<ProjectSettings, 'reviews' | 'twoPerson'>;
  paths: string[];
  ownerRules?: AppliedRule[];
  authors: string[];
  /** Those whose latest verdict approves this round. */
  approvers: Instance[];
}

export interface RuleState {
  rule: AppliedRule;
  /** How many approvals it still lacks. */
  lacking: number;
}

/** No agent judges its own work. With twoPerson no person does, and a person and their agents count as one. */
export function isOwnWork(
  judge: Pick<Instance, 'name' | 'person'>,
  authors: string[],
  { twoPerson, owners }: Pick<ProjectSettings, 'twoPerson'> & { owners?: ReadonlyMap<string, string> },
): boolean {
  const behind = (name: string): string => (twoPerson && owners?.get(name)) || name;
  return authors.map(behind).includes(behind(judge.name)) && (twoPerson || !judge.person);
}

/** In CODEOWNERS, `@name` is an instance and `@org/team` a group. Neither is ever a role, and case does not count. */
export function isAskedBy({ from, source }: Pick<AppliedRule, 'from' | 'source'>, instance: Instance): boolean {
  if (!source) return isNamedIn(from, instance);
  const handles = [`@${instance.name}`, ...instance.groups.map((group) => `/${group}`)].map((one) => one.toLowerCase());
  return from.some(
    (owner) => owner.startsWith('@') && handles.includes(owner.replace(/^@[^/]+(?=\/)/, '').toLowerCase()),
  );
}

export function countsFor(rule: AppliedRule, instance: Instance): boolean {
  if (instance.owner && !countsFor(rule, instance.owner)) return false;
  return (instance.person && !rule.only) || isAskedBy(rule, instance);
}

/** How many approvals these can give. A member makes agents at will, so all of them and the member give one. */
export function voicesFor(rule: AppliedRule, instances: Instance[]): number {
  const counted = instances.filter((instance) => countsFor(rule, instance));
  return new Set(counted.map(({ name, owner }) => (owner && !owner.admin ? owner.name : name))).size;
}

/** The rules that apply to the change, and how far each is from being met. */
export function applyReviewRules({ project, paths, ownerRules = [], authors, approvers }: ReviewFacts): RuleState[] {
  const counted = approvers.filter((approver) => !isOwnWork(approver, authors, project));
  const applying = project.reviews.filter((rule) => !rule.paths || touches(paths, rule.paths));
  return [...applying, ...ownerRules].map((rule) => ({
    rule,
    lacking: Math.max(0, rule.count - voicesFor(rule, counted)),
  }));
}

export function missingReview({ rule: { from, only, source }, lacking }: RuleState): MissingReview {
  return { from, count: lacking, only, source };
}
