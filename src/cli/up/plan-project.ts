import { isatty } from 'node:tty';
import type { WorkTree } from '../../client/work-tree.js';
import type { Request } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { ask, confirmed } from '../ask.js';
import { credentialFrom, type ForgeFlags, mirrorFrom } from '../forge-options.js';
import { indent, printError } from '../output.js';
import { stepsOf } from '../project-options.js';
import { type Proposal, proposeGate } from './propose-gate.js';
import { committedFiles, defaultBranch, originUrl, sourceFolder } from './source-repository.js';

export interface PlanFlags extends ForgeFlags {
  gate?: string[] | false;
  sandbox?: 'bwrap' | 'none';
  yes?: boolean;
}

export type Plan = Omit<Request<'add_project'>, 'name'>;

type Steps = Pick<Plan['gate'], 'steps' | 'caches'>;

const NAME_A_GATE = "Name one with --gate 'COMMAND', or go without one with --no-gate.";

function mayAsk({ yes }: PlanFlags): boolean {
  return isatty(0) && !yes;
}

async function chooseSteps({ steps, caches }: Proposal, flags: PlanFlags): Promise<Steps> {
  if (flags.gate !== undefined) return { steps: stepsOf(flags.gate) };
  const proposed = steps.length > 0 && { steps, caches: caches.length > 0 ? caches : undefined };
  if (proposed && flags.yes) return proposed;
  const commands = steps.map(({ run }) => run);
  if (!mayAsk(flags) && proposed) {
    throw new Refusal('invalid-request', `There is no terminal to ask at. The gate would be: ${commands.join('; ')}`, {
      next: `Take it with --yes. ${NAME_A_GATE}`,
    });
  }
  if (proposed) printError(['The gate is what must pass before a change lands:', indent(commands.map(oneLine))]);
  if (proposed && (await confirmed('Use it?', { byDefault: true }))) return proposed;
  const typed = mayAsk(flags) && (await ask('Which command must pass before a change lands? '));
  if (typed) return { steps: stepsOf([typed]) };
  throw new Refusal(
    'invalid-request',
    proposed ? 'No gate was chosen.' : 'No test command was found in the last commit.',
    {
      next: NAME_A_GATE,
    },
  );
}

/** Going without the sandbox takes a flag or an answer of its own, and is never part of `--yes`. */
async function chooseSandbox(flags: PlanFlags): Promise<PlanFlags['sandbox']> {
  if (flags.sandbox === 'none') return 'none';
  const { sandboxProblem } = await import('../../sandbox/probe.js');
  const problem = await sandboxProblem();
  if (!problem) return 'bwrap';
  const message = `The sandbox does not work here. ${problem}`;
  const risk = "Without it, the gate runs agents' code with all your rights.";
  if (mayAsk(flags) && !flags.sandbox) {
    printError([message, risk]);
    if (await confirmed('Go without a sandbox?')) return 'none';
  }
  throw new Refusal('gate-unavailable', message, { next: `Mend that, or add --sandbox none. ${risk}` });
}

/** A mirror is pushed to at once, so it too takes a flag or an answer of its own. */
async function chooseMirror(tree: WorkTree, flags: PlanFlags): Promise<Pick<Plan, 'mirror' | 'credential'>> {
  const origin = await originUrl(tree);
  const offered = flags.mirror === undefined && origin !== undefined && mayAsk(flags);
  const taken = offered && (await confirmed(oneLine(`Push whatever lands to origin (${origin})?`)));
  const url = taken || flags.mirror === 'origin' ? origin : flags.mirror || undefined;
  if (flags.mirror === 'origin' && !origin)
    throw new Refusal('not-found', 'This repository has no remote origin.', { next: 'Give --mirror a URL.' });
  const mirror = mirrorFrom({ ...flags, mirror: url }) ?? undefined;
  const credential = (await credentialFrom(flags)) ?? undefined;
  if (credential || !mayAsk(flags) || !/^https?:/.test(url ?? '')) return { mirror, credential };
  const token = await ask('A token that may push there (Enter to give it later): ', { hidden: true });
  return { mirror, credential: token ? { token } : undefined };
}

/** The settings of a new project: from the flags, else from what is committed and the person's answers. */
export async function planProject(tree: WorkTree, flags: PlanFlags): Promise<Plan> {
  const { branch, commit } = await defaultBranch(tree);
  const proposal = await proposeGate(await committedFiles(tree, commit));
  return {
    from: sourceFolder(tree),
    protect: [branch],
    testPaths: proposal.testPaths.length > 0 ? proposal.testPaths : undefined,
    gate: { ...(await chooseSteps(proposal, flags)), sandbox: await chooseSandbox(flags) },
    ...(await chooseMirror(tree, flags)),
    lfsUrl: flags.lfsUrl || undefined,
  };
}
