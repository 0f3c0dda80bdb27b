declare const brand: unique symbol;
type Branded<Name extends string> = string & { readonly [brand]: Name };

export type CommitId = Branded<'CommitId'>;
export type TreeId = Branded<'TreeId'>;
export type RefName = `refs/${string}`;

export type TaskId = `T-${number}`;
export type CandidateId = `T-${number}/${number}`;
export type DecisionId = `D-${number}`;
export type LandingId = `L-${number}`;
export type GateRunId = `G-${number}`;
export type MessageId = `M-${number}`;
export type AgentRunId = `R-${number}`;
export type ThreadId = `C-${number}`;
export type TokenId = `K-${number}`;

/** The name under which the service itself sends notices and appears in the trail. */
export const SERVICE = 'landgate';

/** The role of a person, and the route of a decision that any person may resolve. */
export const HUMAN = 'human';

/** Whoever edits the business file by hand. No instance can have this name. */
export const OPERATOR = 'the operator';

/** The name under which a rule resolves a decision. No instance can have it. */
export function ruleResolver(rule: string): string {
  return `rule:${rule}`;
}

/** The name of the rule, if the resolver is one. */
export function ruleOf(resolver: string | null | undefined): string | undefined {
  return /^rule:(.+)/.exec(resolver ?? '')?.[1];
}

/** Whether the name is that of an account at a forge, LOGIN@HOST. No instance can have it. */
export function isAccount(name: string): boolean {
  return name.indexOf('@') > 0;
}

export const TOKEN_PREFIX = { person: 'lgp_', agent: 'lga_', attachKey: 'lgk_', invitation: 'lgi_' } as const;

export function isPersonToken(token: string): boolean {
  return token.startsWith(TOKEN_PREFIX.person);
}

export function branchRef(branch: string): RefName {
  return `refs/heads/${branch}`;
}

export function tagRef(tag: string): RefName {
  return `refs/tags/${tag}`;
}

export function tagName(ref: RefName): string {
  return ref.slice('refs/tags/'.length);
}

export function candidateRef(candidate: CandidateId): RefName {
  return `refs/candidates/${candidate}`;
}

export function taskOf(id: TaskId | CandidateId): TaskId {
  return id.replace(/\/\d+$/, '') as TaskId;
}

/** Upper-cases text that is an id, and leaves any other target or subject as it is. */
export function normalizeId(text: string): string {
  return /^[tdlgmkrc]-\d+(\/\d+)?$/i.test(text) ? text.toUpperCase() : text;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}
