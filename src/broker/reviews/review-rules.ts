import { touches } from '../../protocol/globs.js';
import type { ProjectSettings, ReviewRule } from '../../protocol/settings/project-settings.js';
import { isNamedIn } from '../authority/is-named-in.js';
import type { Instance } from '../settings/business.js';

export interface ReviewFacts {
  project: Pick<ProjectSettings, 'reviews' | 'twoPerson'>;
  paths: string[];
  authors: string[];
  /** Those whose latest verdict approves this round. */
  approvers: Instance[];
}

export interface RuleState {
  rule: ReviewRule;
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

export function countsFor(rule: ReviewRule, instance: Instance): boolean {
  return instance.person || isNamedIn(rule.from, instance);
}

/** The rules that apply to the change, and how far each is from being met. */
export function applyReviewRules({ project, paths, authors, approvers }: ReviewFacts): RuleState[] {
  const counted = approvers.filter((approver) => !isOwnWork(approver, authors, project));
  return project.reviews
    .filter((rule) => !rule.paths || touches(paths, rule.paths))
    .map((rule) => {
      const given = counted.filter((approver) => countsFor(rule, approver)).length;
      return { rule, lacking: Math.max(0, rule.count - given) };
    });
}
