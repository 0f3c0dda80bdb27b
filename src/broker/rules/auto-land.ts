import { splitGlobs, touches } from '../../protocol/globs.js';
import type { AutoLandRule, RuleFacts } from '../../protocol/settings/rule-settings.js';

/** For each bound: whether the change breaks it, or the names that do. */
function breaches(rule: AutoLandRule, facts: RuleFacts) {
  const { paths = ['**'], authors, maxLines, maxFiles = Infinity, perDay = Infinity } = rule;
  // A pattern such as ** covers every path, and names none.
  const named = splitGlobs(paths).taken.filter((glob) => /[^*./]/.test(glob));
  const strangers = facts.authors.filter(({ name, role }) => authors?.every((one) => one !== name && one !== role));
  return {
    state: facts.state !== 'on',
    flags: facts.flags,
    peoplePaths: facts.reserved,
    refused: facts.stoppedIn,
    empty: facts.paths.length === 0,
    otherBranch: facts.joinsBranch,
    pullRequest: facts.fromForge || (facts.pullAuthors ?? []).filter((name) => !authors?.includes(name)),
    twoPerson: facts.ownWork,
    paths: facts.paths.filter((path) => !touches([path], paths)),
    untested: facts.untested.filter((path) => touches([path], paths) && !touches([path], named)),
    maxFiles: facts.paths.length > maxFiles,
    maxLines: (facts.lines ?? Infinity) > (maxLines ?? Infinity),
    authors: strangers.map(({ name }) => name),
    perDay: facts.landedToday >= perDay,
    secrets: facts.needsSecrets && !rule.secrets,
    unanswered: facts.unanswered,
  };
}

export interface Breach {
  bound: keyof ReturnType<typeof breaches>;
  names: string[];
}

/** All that keeps the rule from taking the change, apart from its reviews and its gate. With nothing, the rule holds. */
export function judgeRule(rule: AutoLandRule, facts: RuleFacts): Breach[] {
  return Object.entries(breaches(rule, facts))
    .filter(([, found]) => found === true || (found && found.length > 0))
    .map(([bound, found]) => ({ bound, names: found === true ? [] : found }) as Breach);
}
