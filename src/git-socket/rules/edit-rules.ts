import { isDeepStrictEqual } from 'node:util';
import { adoptRule, listRules, requireRuleMaker } from '../../broker/rules/rule-book.js';
import { readBusiness } from '../../broker/settings/business-file.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { listedProject } from '../../broker/settings/protection.js';
import type { JsonObject } from '../../protocol/merge-patch.js';
import type { Input } from '../../protocol/operations/operations.js';
import { notFound } from '../../protocol/refusal.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { AutoLandRule } from '../../protocol/settings/rule-settings.js';
import type { GitSocket } from '../git-socket.js';
import { setProject } from '../projects/set-project.js';

type Place = Pick<Input<'set_rule'>, 'project' | 'branch'>;

/** As the file on disk has them, so that no hand edit is lost. */
function writtenRules({ broker }: GitSocket, { project, branch }: Place): AutoLandRule[] {
  const settings = listedProject(readBusiness(broker.home).file, project) ?? notFound('project', project);
  return (branch === undefined ? settings : settings.branches?.[branch])?.autoLand ?? [];
}

async function writeRules(
  socket: GitSocket,
  caller: () => Instance,
  place: Place,
  edit: (rules: AutoLandRule[]) => AutoLandRule[],
): Promise<string[]> {
  const { project, branch } = place;
  const patch = (): JsonObject => {
    const rules = edit(writtenRules(socket, place));
    // A branch keeps its empty list: without one, the project's rules would begin to hold there.
    if (branch !== undefined) return { branches: { [branch]: { autoLand: rules } } };
    return { autoLand: rules.length > 0 ? rules : null };
  };
  return (await setProject(socket, caller, { project, settings: patch() }, patch)).warnings;
}

/** What would surprise whoever has just set the rule. */
function warningsOn({ broker }: GitSocket, { project, branch, rule }: Input<'set_rule'>): string[] {
  const named = projectNamed(broker, project);
  const { gate, reviews } = branch === undefined ? named : settingsFor(named, branch);
  const warnings = [
    !rule.paths && 'It has no paths, so it takes a change to any file that the gate sees.',
    gate.sandbox === 'none' && 'The gate has no sandbox, and will now run code that nobody has read.',
    reviews.length > 0 && 'The review rules still hold: it approves only what has met them.',
  ];
  return warnings.filter((warning) => warning !== false);
}

/** Returns warnings. A rule that is set again as it was becomes the caller's. */
export async function setRule(socket: GitSocket, caller: () => Instance, input: Input<'set_rule'>): Promise<string[]> {
  const { project, branch = null, rule } = input;
  const warnings = await writeRules(socket, caller, input, (before) => {
    const index = before.findIndex(({ name }) => name === rule.name);
    return index < 0 ? [...before, rule] : before.with(index, rule);
  });

  const { broker } = socket;
  const { name: setBy } = requireRuleMaker(caller());
  const set = listRules(broker, project).find((one) => one.branch === branch && isDeepStrictEqual(one.rule, rule));
  if (set && (set.setBy !== setBy || set.state === 'lapsed'))
    broker.atomically(() => adoptRule(broker, project, set.rule, setBy));
  if (set?.state === 'suspended')
    warnings.push(`It stays suspended until you run: landgate rules restore ${project} ${rule.name}`);
  if (set?.state === 'off') warnings.push('All rules are off until you run: landgate rules on');
  return [...warnings, ...warningsOn(socket, input)];
}

export async function removeRule(
  socket: GitSocket,
  caller: () => Instance,
  input: Input<'remove_rule'>,
): Promise<void> {
  const place = input.branch ? `${input.branch} of ${input.project}` : input.project;
  if (writtenRules(socket, input).every(({ name }) => name !== input.name))
    notFound(`rule of ${place} named`, input.name, 'List them with: landgate rules list');
  await writeRules(socket, caller, input, (before) => before.filter(({ name }) => name !== input.name));
}
