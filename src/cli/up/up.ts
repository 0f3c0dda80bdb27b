import { isatty } from 'node:tty';
import { loginFor } from '../../client/caller.js';
import { checkoutsAround, readIdentity } from '../../client/checkout-identity.js';
import { followInRepository } from '../../client/follow-service.js';
import { readHomeLink } from '../../client/home-link.js';
import { WorkTree } from '../../client/work-tree.js';
import { type Call, connect } from '../../protocol/client.js';
import { type Home, homeAt } from '../../protocol/home.js';
import { isPersonToken } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { GateRunView } from '../../protocol/views.js';
import { shellWord, show } from '../output.js';
import { withProgress } from '../progress.js';
import { stopInBackground } from './background-service.js';
import { bringUpHome, isHome } from './bring-up-home.js';
import { chooseHome } from './choose-home.js';
import { type Guarded, guardRepository, projectOfRemote } from './guard-repository.js';
import { type PlanFlags, planProject } from './plan-project.js';
import { originUrl } from './source-repository.js';
import { trialWarnings, type UpOutcome, upLines } from './up-lines.js';
import { readUpState } from './up-state.js';

export interface UpFlags extends PlanFlags {
  home?: string;
  port?: number;
  project?: string;
}

/** A slow gate goes on by itself after this, and gives the person their terminal back. */
const GATE_WAIT_SECONDS = 60;

async function projectNames(home: Home): Promise<string[]> {
  const { readBusiness } = await import('../../broker/settings/business-file.js');
  return isHome(home) ? [...readBusiness(home).projects.keys()] : [];
}

/**
 * A person's token for a home that exists, by the rule of every command: the saved login needs a terminal. A program
 * may only finish the first `up` of a home that a program made, while nothing is in it.
 */
async function personToken(home: Home): Promise<string | undefined> {
  const given = process.env.LANDGATE_TOKEN?.trim();
  if (given) return isPersonToken(given) ? given : undefined;
  const mayUseLogin = isatty(0) || (readUpState(home).unfinished && (await projectNames(home)).length === 0);
  return mayUseLogin ? loginFor(home.root)?.token : undefined;
}

function needsPerson(home: Home): Refusal {
  const next = loginFor(home.root)
    ? "Run it at a terminal, or set LANDGATE_TOKEN to a person's token."
    : "Set LANDGATE_TOKEN to a person's token, or save one with: landgate login";
  return new Refusal('people-only', `Only a person adds a repository to the home ${home.root}.`, { next });
}

async function tryGate(call: Call, project: string): Promise<GateRunView> {
  const { run } = await call('try_gate', { project });
  const ended = call('show_gate_run', { run, wait: true, waitSeconds: GATE_WAIT_SECONDS });
  return withProgress(ended, () => `Trying the gate. To watch it: landgate gate log ${run} --follow`);
}

function unusedSettings(flags: UpFlags, project: string): string[] {
  const given = (['gate', 'sandbox', 'mirror'] as const).filter((flag) => flags[flag] !== undefined);
  if (given.length === 0) return [];
  const change = `landgate project ${given.join() === 'mirror' ? 'forge' : 'set'} ${project}`;
  return [
    `${project} keeps the settings that it has: --${given.join(' and --')} apply to a new project. See: ${change} --help`,
  ];
}

function overridingVariables(url: string, token: string | undefined): string[] {
  const { LANDGATE_URL: givenUrl, LANDGATE_TOKEN: givenToken } = process.env;
  const names = [givenUrl && givenUrl !== url && 'LANDGATE_URL', givenToken && token && 'LANDGATE_TOKEN'];
  return names.flatMap((name) =>
    name ? `${name} is set, and not for this service. Unset it before you work here.` : [],
  );
}

/** Refuses what it can before anything is made or started. Returns the linked project, if the home has it. */
async function checkRepository(tree: WorkTree, home: Home, agent: string | undefined): Promise<string | undefined> {
  const link = readHomeLink(tree.checkout);
  if (link && link.home !== home.root && isHome(homeAt(link.home))) {
    throw new Refusal('already-exists', `This repository belongs to the home ${link.home}.`, {
      next: `Add --home ${shellWord(link.home)}, or first run: landgate detach`,
    });
  }
  if (link?.home === home.root && (await projectNames(home)).includes(link.project)) return link.project;
  if (agent) {
    throw new Refusal('people-only', `This checkout acts as ${agent}.`, {
      next: 'Run it in a checkout of your own, or first run: landgate detach',
    });
  }
  if (!isHome(home)) await projectOfRemote(tree, undefined);
  return undefined;
}

/** Every step looks at what is there and does what is missing, so it can be run again after any end. */
export async function up(flags: UpFlags): Promise<void> {
  const tree = WorkTree.around(process.cwd());
  const home = chooseHome(flags.home);
  const agent = checkoutsAround(process.cwd()).map(readIdentity).find(Boolean)?.instance;
  const linked = await checkRepository(tree, home, agent);
  const person = agent || !isHome(home) ? undefined : await personToken(home);
  if (isHome(home) && !linked && !person) throw needsPerson(home);
  const firstPlan = isHome(home) ? undefined : await planProject(tree, flags);

  const service = await withProgress(bringUpHome(home, flags.port), () => 'Starting the service');
  const { url, started } = service;
  const token = service.token ?? person;
  let guarded: Guarded | undefined;
  try {
    await followInRepository(tree.checkout.commonDir, home.root, url);
    const plan = async () => firstPlan ?? planProject(tree, flags);
    if (token) guarded = await guardRepository(tree, home, { url, token }, { name: flags.project, plan });
    else if (!linked) throw needsPerson(home);
  } catch (error) {
    if (started && (await projectNames(home)).length === 0) await stopInBackground(home);
    throw error;
  }

  const project = guarded?.project.name ?? (linked as string);
  const plan = guarded?.plan;
  const gate = token && plan?.gate.steps.length ? await tryGate(connect({ url, token }), project) : null;
  const outcome: UpOutcome = {
    url,
    project,
    home: home.root,
    log: home.serviceLog,
    started,
    imported: plan !== undefined,
    gate,
    warnings: [
      ...trialWarnings(project, gate),
      ...service.warnings,
      ...(guarded?.warnings ?? []),
      ...(plan ? [] : unusedSettings(flags, project)),
      ...overridingVariables(url, service.token),
    ],
  };
  const origin = await originUrl(tree);
  show(outcome, () => upLines(outcome, plan, origin));
}
