import type { MergingView } from '../../protocol/merges.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { patternsInForce, settingsFor } from '../../protocol/settings/branch-settings.js';
import type { GateSettings } from '../../protocol/settings/gate-settings.js';
import { regeneratingGate } from '../../protocol/settings/merge-settings.js';
import { type BranchSettings, branchSettings } from '../../protocol/settings/project-settings.js';
import { protectedBranch } from '../landing/protected-branches.js';
import { type Project, projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { branchView } from './branch-view.js';

const forPaths = (paths: string[] | undefined): string => (paths ? `, for ${paths.join(' ')}` : '');

function gateLines({ steps, jobs = [], sandbox }: GateSettings): string[] {
  const checks = [
    ...steps.map(({ name, paths }) => `step ${name}${forPaths(paths)}`),
    ...jobs.map(({ name, inputs }) => `job ${name}${forPaths(inputs)}`),
  ];
  return checks.length > 0 && sandbox === 'none' ? [...checks, 'no sandbox'] : checks;
}

const IN_WORDS: Record<keyof BranchSettings, (project: Project) => string[]> = {
  strategy: ({ strategy }) => [strategy],
  merges: ({ merges = [] }) => merges.map((rule) => `${rule.with}${forPaths(rule.paths)}`),
  reviews: ({ reviews }) =>
    reviews.map(({ from, count, paths }) => `${count} from ${from.join(' or ')}${forPaths(paths)}`),
  autoLand: ({ autoLand = [] }) => autoLand.map(({ name, paths }) => `${name}${forPaths(paths)}`),
  gate: ({ gate }) => gateLines(gate),
};

function mergingView({ strategy, merges = [], gate }: Project): MergingView {
  if (merges.every((rule) => rule.with === 'union')) return { strategy, merges, confinement: null };
  const { sandbox, network, timeoutSeconds, env = {} } = regeneratingGate(gate);
  const plain = Object.entries(env).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  return { strategy, merges, confinement: { sandbox, network, timeoutSeconds, env: Object.fromEntries(plain) } };
}

export function showBranch(
  broker: Broker,
  { project: name, branch }: Input<'show_branch'>,
): Omit<Output<'show_branch'>, 'found'> {
  const project = projectNamed(broker, name);
  const patterns = patternsInForce(project, branch);
  const settings = branchSettings.keyof().options.map((setting) => ({
    setting,
    pattern: patterns.get(setting) ?? null,
    lines: IN_WORDS[setting](settingsFor(project, branch)),
  }));
  return {
    ...branchView(broker, protectedBranch(broker, project, branch)),
    merging: mergingView(settingsFor(project, branch)),
    settings,
  };
}
