import type { Miss } from '../../protocol/operations/rules.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { AutoLandRule, RuleFacts } from '../../protocol/settings/rule-settings.js';
import { quoted } from '../messages/quoted.js';
import type { Breach } from './auto-land.js';

const NAMED = 3;
const NAME_LENGTH = 200;

function some(names: string[], show = (name: string): string => name): string {
  const first = names.slice(0, NAMED).map((name) => show(oneLine(name.slice(0, NAME_LENGTH))));
  return first.join(', ') + (names.length > NAMED ? ` and ${names.length - NAMED} more` : '');
}

const STATES = {
  on: 'The rule is on.',
  off: 'All rules are switched off.',
  suspended: 'The rule is suspended, since something that it landed was reverted.',
  lapsed: 'The rule has lapsed with whoever set it.',
};

export function missOf({ bound, names }: Breach, rule: AutoLandRule, facts: RuleFacts): Miss {
  const [listed, paths] = [some(names), some(names, quoted)];
  const messages: Record<Breach['bound'], string> = {
    state: STATES[facts.state],
    flags: `It is flagged: ${listed}.`,
    peoplePaths: `It changes ${paths}, which only a person may approve.`,
    refused: `Someone has refused this work, sent it back, reverted it or put it on hold, in ${listed}.`,
    empty: 'It changes no file.',
    otherBranch: "It brings another protected branch's commits.",
    pullRequest: facts.fromForge
      ? 'It brings commits from the forge, which anyone may have written.'
      : `It brings a pull request, and the rule's authors do not name ${listed}.`,
    twoPerson: `The project sets twoPerson, and this is the work of ${facts.setBy}, who set the rule.`,
    paths: `It changes ${paths}, outside the rule's paths.`,
    untested: `The gate does not see ${paths}, which the rule does not name.`,
    maxFiles: `It changes ${facts.paths.length} files, and the rule allows ${rule.maxFiles}.`,
    maxLines: `It changes ${facts.lines === null ? 'a binary file' : `${facts.lines} lines`}, and the rule allows ${rule.maxLines} lines.`,
    authors: `The rule's authors leave out ${listed}.`,
    perDay: `The rule has used its ${rule.perDay} for 24 hours.`,
    secrets: 'Its gate run needs secrets or an outside CI, and the rule does not set secrets.',
    unanswered: `The check for ${listed} gave no answer.`,
  };
  return { bound, message: messages[bound] };
}
