import { type Command, Option } from 'commander';
import type { SubmitOptions, Submitted } from '../../client/submit-work.js';
import type { SyncOptions } from '../../client/sync-work.js';
import { shortCommit } from '../../protocol/ids.js';
import { describeCombined } from '../../protocol/merge-wording.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command, decisionOption, repeated } from '../command.js';
import { EXIT } from '../failure.js';
import { indent, note, show } from '../output.js';
import { withProgress } from '../progress.js';
import { call, caller } from '../service.js';
import { warningLines } from '../views/warnings.js';

type SubmitFlags = Omit<SubmitOptions, 'connection' | 'reviewers' | 'runHooks'> & {
  reviewer?: string[];
  verify: boolean;
  packet?: string;
  fromUpstream?: string;
  commit?: string;
};

async function open(project: string): Promise<void> {
  const { openWorkspace } = await import('../../client/open-workspace.js');
  const work = openWorkspace(call, { connection: caller(), project });
  show(await withProgress(work, () => `Opening ${project}`), ({ path }) => path);
}

async function submitFrom(
  { packet, fromUpstream }: Pick<SubmitFlags, 'packet' | 'fromUpstream'>,
  options: SubmitOptions,
): Promise<Submitted> {
  if (fromUpstream !== undefined) {
    const { submitUpstreamRef } = await import('../../client/submit-upstream-ref.js');
    return submitUpstreamRef(call, process.cwd(), { ...options, ref: fromUpstream });
  }
  if (packet === undefined) {
    const { submitWork } = await import('../../client/submit-work.js');
    return submitWork(call, process.cwd(), options);
  }
  const { submitPacket } = await import('../../client/packet/submit-packet.js');
  return submitPacket(call, process.cwd(), { ...options, packet });
}

async function submit({ reviewer, verify, packet, fromUpstream, ...flags }: SubmitFlags, self: Command): Promise<void> {
  if (flags.commit && !fromUpstream) self.error('error: --commit goes with --from-upstream');
  const options = { ...flags, connection: caller(), reviewers: reviewer, runHooks: verify };
  const submitted = await withProgress(submitFrom({ packet, fromUpstream }, options), () => 'Submitting');
  const { commit, branch, into, reviewers, stackedOn, added, uncommitted } = submitted;
  show(submitted, ({ candidate }) => candidate);
  note([
    `Submitted ${shortCommit(commit)} on ${branch}, for ${into}.`,
    submitted.aim && oneLine(submitted.aim),
    reviewers.length > 0 && `Asked to review it: ${reviewers.join(', ')}.`,
    stackedOn && `It is stacked on ${stackedOn}, which must land first.`,
    added.length > 0 && ['New files in the commit:', indent(added.map(oneLine))],
    warningLines(submitted.warnings),
    uncommitted.length > 0 && [
      'Warning: these are not committed, and so not submitted:',
      indent(uncommitted.map(oneLine)),
    ],
  ]);
}

async function sync(flags: Omit<SyncOptions, 'connection'>): Promise<void> {
  const { syncWork } = await import('../../client/sync-work.js');
  const synced = await syncWork(call, process.cwd(), { ...flags, connection: caller(), hasShell: true });
  const tip = `${synced.into} at ${shortCommit(synced.tip)}`;
  const outcome = {
    'up-to-date': `You have ${tip}.`,
    merged: `${synced.rebased ? 'Rebased onto' : 'Merged'} ${tip}.`,
    conflicts: `Conflicts with ${tip}:`,
  };
  show(synced, ({ state, conflicts, combined, next }) => [
    outcome[state],
    indent(conflicts.map(oneLine)),
    combined.length > 0 && `Combined by the merge rules: ${describeCombined(combined)}.`,
    next,
  ]);
  note(synced.pruned.map((branch) => `Deleted ${oneLine(branch)}, whose work has landed.`));
  if (synced.state === 'conflicts') process.exitCode = EXIT.refused;
}

export function register(program: Command): void {
  const workspace = command(program, 'workspace', 'Open a clone of your own', 'workspace open app');
  command(workspace, 'open <project>', 'Make or refresh your clone, and print its path', 'workspace open app').action(
    open,
  );

  command(
    program,
    'submit',
    'Push HEAD, request a review and print the candidate',
    'submit',
    "submit -m 'Fix the login form'",
  )
    .option('-m, --message <text>', 'first commit every change, with this message')
    .option('--packet <folder>', 'submit the base, patch and manifest in this folder instead of HEAD')
    .addOption(
      new Option(
        '--from-upstream <ref>',
        'submit a pull request (refs/pull/N/head) or a branch of the mirror instead of HEAD',
      ).conflicts(['message', 'packet', 'branch', 'force', 'pushDecision', 'stack']),
    )
    .option('--commit <id>', 'with --from-upstream: refuse unless the ref is at this commit')
    .option(
      '--task <task>',
      "the task that it is for (default: the branch's, else your one assigned task, else a new one)",
    )
    .option('--stack', "make it a task of its own, on top of the branch's open task")
    .option('--title <text>', "for a new task (default: the commit's subject)")
    .option(
      '--into <branch>',
      "the protected branch to land on (default: the task's, else the one that the work tracks)",
    )
    .option('--reviewer <instance>', 'whom to ask; may be repeated', repeated)
    .option('--branch <name>', 'the branch to push to (default: this one; if it is protected, one of your own)')
    .option('--project <name>', 'the project, if the checkout does not say')
    .option('--force', 'replace the branch even if it has commits that this checkout never had')
    .option('--allow-markers <path>', 'a file that is meant to hold conflict markers; may be repeated', repeated)
    .option('--no-verify', "skip the checkout's own git hooks")
    .addOption(decisionOption())
    .option('--push-decision <id>', 'an approved decision of yours, if the push is outside your grants')
    .action(submit);

  command(program, 'sync', 'Merge the tip, or rebase onto it; on conflicts, leave markers and exit 1', 'sync')
    .option('-m, --message <text>', 'first commit every change, with this message')
    .option('--into <branch>', 'the protected branch (default: the one that your task is aimed at)')
    .option('--project <name>', 'the project, if the checkout does not say')
    .action(sync);
}
