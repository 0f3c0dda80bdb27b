import type { Command } from 'commander';
import type { AutoLandRule } from '../../protocol/settings/rule-settings.js';
import { command, integer, repeated } from '../command.js';
import { perform } from '../service.js';
import { ruleLines, trialLines } from '../views/rules.js';

interface RuleOptions extends Omit<AutoLandRule, 'name' | 'paths' | 'authors'> {
  path?: string[];
  author?: string[];
  branch?: string;
}

function withBounds(target: Command): Command {
  return target
    .option('--path <glob>', 'every changed path is one of these; repeat it for more', repeated)
    .option('--max-lines <n>', 'lines added and removed, at most', integer)
    .option('--max-files <n>', 'files changed, at most', integer)
    .option('--author <name>', 'every author is one of these roles or instances; repeat it for more', repeated)
    .option('--per-day <n>', 'landings in any 24 hours, at most', integer)
    .option('--secrets', 'its gate runs may get secrets, or go to an outside CI, with no review');
}

function ruleFrom(name: string, { path, author, maxLines, maxFiles, perDay, secrets }: RuleOptions): AutoLandRule {
  return { name, paths: path, maxLines, maxFiles, authors: author, perDay, secrets };
}

export function register(program: Command): void {
  const rules = command(program, 'rules', 'Let rules approve changes in the place of a person', 'rules list');
  const ofBranch = ['--branch <pattern>', "a branch or pattern, whose rules replace the project's there"] as const;
  const reason = ['--reason <text>', 'why, for the trail'] as const;

  command(rules, 'list [project]', 'List the rules, with who set each and whether it is on', 'rules list app').action(
    (project: string | undefined) => perform('list_rules', { project }, ruleLines),
  );

  withBounds(
    command(
      rules,
      'set <project> <name>',
      'As an administrator: add a rule, or replace the whole of one',
      'rules set app docs --path docs --max-lines 400 --per-day 50',
    ),
  )
    .option(...ofBranch)
    .action((project: string, name: string, options: RuleOptions) =>
      perform('set_rule', { project, branch: options.branch, rule: ruleFrom(name, options) }, (set) => [
        ruleLines(set),
        set.warnings.map((warning) => `Note: ${warning}`),
      ]),
    );

  command(rules, 'remove <project> <name>', 'As an administrator: remove a rule', 'rules remove app docs')
    .option(...ofBranch)
    .action((project: string, name: string, { branch }: RuleOptions) =>
      perform('remove_rule', { project, name, branch }, () => `The rule ${name} is removed from ${project}.`),
    );

  withBounds(
    command(
      rules,
      'try <project>',
      'Show what a rule with these bounds would have taken of past work',
      'rules try app --path docs --max-lines 400',
    ),
  )
    .option('--branch <pattern>', 'only work that was aimed at this branch or pattern')
    .option('--limit <n>', 'how many of the latest tasks (default: 100)', integer)
    .action((project: string, { limit, ...options }: RuleOptions & { limit?: number }) =>
      perform('try_rule', { project, branch: options.branch, limit, rule: ruleFrom('tried', options) }, trialLines),
    );

  command(rules, 'off', 'As an administrator: switch all rules off', "rules off --reason 'release day'")
    .option(...reason)
    .action((options: { reason?: string }) =>
      perform('switch_rules', { on: false, ...options }, () => 'All rules are off. To undo that: landgate rules on'),
    );

  command(rules, 'on', 'As an administrator: switch the rules on again', 'rules on')
    .option(...reason)
    .action((options: { reason?: string }) => perform('switch_rules', { on: true, ...options }, ruleLines));

  command(
    rules,
    'restore <project> <name>',
    'As an administrator: put a suspended or lapsed rule back in force',
    'rules restore app docs',
  )
    .option(...reason)
    .action((project: string, name: string, options: { reason?: string }) =>
      perform('restore_rule', { project, name, ...options }, ruleLines),
    );
}
