import { forgePlaceOf } from '../../protocol/forge-place.js';
import { everyVariant } from '../../protocol/settings/branch-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';

/** The part of a business that forges depend on. */
interface Forges {
  instances: Map<string, { name: string; person: boolean; settings: { accounts?: string[] } }>;
  projects: Map<string, ProjectSettings>;
}

type Problem = [key: string, problem: string];

function* problems({ instances, projects }: Forges): Generator<Problem, undefined> {
  const holders = new Map<string, string>();
  for (const { name, person, settings } of instances.values()) {
    const key = `instances.${name}.accounts`;
    if (settings.accounts && !person) yield [key, 'only a person has them; name a bot in forge.bots of its project'];
    for (const account of settings.accounts ?? []) {
      const holder = holders.get(account) ?? name;
      if (holder !== name) yield [key, `${account} is an account of ${holder} too`];
      holders.set(account, name);
    }
  }
  for (const [name, project] of projects) {
    const { forge, mirror } = project;
    if (forge && !mirror) yield [`projects.${name}.forge`, 'it needs a mirror'];
    if (forge && !forgePlaceOf(project))
      yield [`projects.${name}.forge.url`, "expected the repository's web address, as in https://HOST/OWNER/NAME"];
    for (const { prefix, settings } of everyVariant(project)) {
      const { runner } = settings.gate;
      if (runner?.kind === 'staging' && runner.checks && !forge)
        yield [`projects.${name}.${prefix}gate.runner.checks`, 'they need the setting forge'];
    }
  }
}

/** The first fault in what the business file says of forges. */
export function forgeProblem(business: Forges): Problem | undefined {
  return problems(business).next().value;
}
