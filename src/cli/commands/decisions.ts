import type { Command } from 'commander';
import type { Action } from '../../protocol/actions.js';
import type { Output, Request } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command, decisionOption, repeated, type UsingDecision, type Waiting, withWait } from '../command.js';
import { type Lines, listing, note, show } from '../output.js';
import { wholeOf } from '../paging.js';
import { withProgress } from '../progress.js';
import { call, perform } from '../service.js';
import { decisionLines } from '../views/decision.js';
import { ago } from '../views/time.js';

type Raise = Request<'raise_decision'>;

interface RaiseOptions extends Partial<Pick<Raise, 'question' | 'recommendation' | 'approvalChoice' | 'domain'>> {
  option?: string[];
  cite?: string;
  specCommit?: string;
  commit?: string;
}

function parseOption(text: string): { key: string; label: string } {
  const [key = '', ...label] = text.split('=');
  return { key, label: label.join('=') || key };
}

async function citation(project: string, commit: string | undefined): Promise<Partial<Raise>> {
  const spec = await call('read_spec', { project });
  return { project, spec_path: spec.spec_path, spec_commit: commit ?? spec.spec_commit ?? undefined };
}

async function raise(action: Action, target: string, options: RaiseOptions, self: Command): Promise<void> {
  const { approvalChoice = 'yes', domain, cite, specCommit, commit } = options;
  if (specCommit && !cite) self.error('error: --spec-commit needs --cite PROJECT');
  const decision = await call('raise_decision', {
    action,
    target,
    question:
      options.question ??
      (action === 'git.merge.protected' ? `Land ${target.toUpperCase()}?` : `Allow ${action} on ${target}?`),
    options: (options.option ?? [`${approvalChoice}=Allow it`, 'no=Refuse it']).map(parseOption),
    recommendation: options.recommendation ?? approvalChoice,
    approvalChoice,
    domain,
    commit,
    ...(cite && (await citation(cite, specCommit))),
  });
  show(decision, ({ id }) => id);
  note(oneLine(`${decision.id} is ${decision.state}, and went to ${decision.route}. ${decision.routeReason}`));
}

function listLines({ decisions }: Output<'list_decisions'>): Lines {
  const rows = decisions.map((decision) => [
    decision.id,
    decision.state,
    decision.raisedBy,
    decision.route,
    ago(decision.raisedAt),
    decision.action,
    decision.candidate ?? decision.target,
  ]);
  const headings = ['DECISION', 'STATE', 'RAISED BY', 'WENT TO', 'RAISED', 'ACTION', 'TARGET'];
  return listing(headings, rows, 'There is no such decision.');
}

export function register(program: Command): void {
  const example = 'decision raise git.merge.protected T-1 --domain technical';
  const decisions = command(program, 'decision', 'Raise, resolve and read decisions', example);

  command(
    decisions,
    'raise <action> <target>',
    "Ask for permission to do one action, and print the decision's id",
    example,
    "decision raise deploy production --question 'Ship 1.4 today?'",
  )
    .option('--domain <domain>', 'technical or delivery, which picks the arbiter (default: delivery)')
    .option('--question <text>', 'the question, with your reasons')
    .option('--option <key=label>', 'an answer on offer; give two or more (default: yes and no)', repeated)
    .option('--recommendation <key>', 'exactly one key (default: the one that authorizes)')
    .option('--approval-choice <key>', 'the key that authorizes (default: yes)')
    .option('--cite <project>', "cite that project's spec")
    .option('--spec-commit <id>', 'the version of the spec that you read (default: the current one)')
    .option('--commit <id>', 'for git.push.tag: the full id of the commit to tag (default: any that has been a tip)')
    .action(raise);

  command(
    decisions,
    'resolve <decision> <choice>',
    'Answer a decision with one of its keys',
    'decision resolve D-1 yes',
  )
    .option('--reason <text>', 'why')
    .option('--waive-gate <reason>', 'people only: land it without the gate')
    .option('--override <decision>', "people only: override another person's refusal; needs --reason")
    .action((decision: string, choice: string, options: { reason?: string; waiveGate?: string; override?: string }) =>
      perform('resolve_decision', { decision, choice, ...options }, ({ id, state, action, candidate, target }) =>
        oneLine(`${id} is ${state}: ${action} on ${candidate ?? target}`),
      ),
    );

  command(decisions, 'pass <decision>', 'Hand a decision on to people', "decision pass D-1 --reason 'a matter of cost'")
    .requiredOption('--reason <text>', 'why')
    .action((decision: string, options: { reason: string }) =>
      perform('pass_decision', { decision, ...options }, ({ id }) => `${id} is now with people.`),
    );

  command(decisions, 'revoke <decision>', 'Take back an unused decision', "decision revoke D-1 --reason 'too early'")
    .requiredOption('--reason <text>', 'why')
    .action((decision: string, options: { reason: string }) =>
      perform('revoke_decision', { decision, ...options }, ({ id, state }) => `${id} is ${state}.`),
    );

  withWait(
    command(decisions, 'show <decision>', 'Show a decision, and which option authorizes', 'decision show D-1 --wait'),
    'once it is no longer open',
  ).action(async (decision: string, options: Waiting) => {
    const answer = call('show_decision', { decision, ...options });
    show(await (options.wait ? withProgress(answer, () => `Waiting for ${decision}`) : answer), decisionLines);
  });

  command(decisions, 'list', 'List live decisions, newest first', 'decision list --all')
    .option('--all', 'also those that are spent, refused, revoked or void')
    .action(async ({ all }: { all?: boolean }) =>
      show(await wholeOf(['decisions'], (cursor) => call('list_decisions', { all, limit: 500, cursor })), listLines),
    );

  command(
    program,
    'authorize <action> <target>',
    'Exit 0 if you may act now; an action outside Landgate spends its decision',
    'authorize deploy production --decision D-4 && ./deploy.sh',
  )
    .addOption(decisionOption())
    .action((action: Action, target: string, options: UsingDecision) =>
      perform('authorize', { action, target, ...options }, ({ spent }) =>
        spent ? 'Allowed. The decision is now spent.' : 'Allowed.',
      ),
    );
}
