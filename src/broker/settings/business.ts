import { z } from 'zod';
import { type Action, MERGE } from '../../protocol/actions.js';
import { account, action, name } from '../../protocol/fields.js';
import { HUMAN, isAccount, SERVICE } from '../../protocol/ids.js';
import { parseInput } from '../../protocol/parse-input.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { everyVariant } from '../../protocol/settings/branch-settings.js';
import { launchSettings, programFields } from '../../protocol/settings/launch-settings.js';
import { notifySettings } from '../../protocol/settings/notify-settings.js';
import { type ProjectSettings, projectSettings } from '../../protocol/settings/project-settings.js';
import { webhookSettings } from '../../protocol/settings/webhook-settings.js';
import { maySee, type Viewer } from '../authority/sight.js';
import { branchGateProblem } from './branch-checks.js';
import { forgeProblem } from './forge-checks.js';
import { launchProblem } from './launch-checks.js';
import type { Role } from './roles.js';

const instanceSettings = z.strictObject({
  role: name,
  owner: name
    .optional()
    .describe(
      'The person who answers for this agent. It has no grant that they lack, and for twoPerson its work is theirs',
    ),
  limits: z
    .strictObject({
      authority: z.array(action).optional().describe("The only ones of the role's grants that it has"),
      projects: z.array(name).optional().describe('The only projects that it can see'),
    })
    .optional()
    .describe('Narrows what it may do and see. A person with limits is a member'),
  admin: z.boolean().optional().describe('For a person: false makes them a member, and not an administrator'),
  left: z.boolean().optional().describe('For a person: they have left, and neither they nor their agents can act'),
  accounts: z.array(account).max(20).optional().describe('For a person: who they are at each forge, as LOGIN@HOST'),
  builtin: z.boolean().default(false).describe('The service plays this merge-gate or arbiter'),
  model: z.string().min(1).optional(),
  ...programFields,
});

export const businessFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1),
  instances: z.record(name, instanceSettings),
  groups: z
    .record(name, z.array(name))
    .optional()
    .describe('Named lists of instances, for review rules and for the teams in a CODEOWNERS file'),
  arbiters: z.strictObject({ technical: name.default('cto'), delivery: name.default('pm') }).prefault({}),
  newProjects: z
    .strictObject({ reviews: projectSettings.shape.reviews })
    .optional()
    .describe('What add_project writes for a project that states no review rules'),
  projects: z.record(name, projectSettings).default({}),
  maxGateRuns: z
    .int()
    .min(1)
    .optional()
    .describe("How many gate runs all projects together have at once on the service's machine. Default: no limit"),
  notify: notifySettings.optional(),
  webhooks: z.record(name, webhookSettings).optional().describe('Where the events of the trail are posted, by name'),
  signingKey: z
    .string()
    .min(1)
    .optional()
    .describe('The private SSH key that signs every landing commit: a path, absolute or from the home folder'),
  launch: launchSettings.optional(),
});

export type BusinessFile = z.output<typeof businessFile>;
export type Domain = keyof BusinessFile['arbiters'];

export interface Instance extends Viewer {
  name: string;
  role: Role;
  person: boolean;
  /** The role's grants, narrowed by the instance's limits and by its owner's grants. */
  withinRole: Action[];
  crossRole: Action[];
  /** An administrator. Every other person is a member. */
  admin: boolean;
  /** A person who has left, or an agent of one. It has no grant, and is never asked or told anything. */
  left: boolean;
  groups: string[];
  /** Of an agent: the person who answers for it. */
  owner?: Instance;
  settings: z.output<typeof instanceSettings>;
}

export interface Business {
  file: BusinessFile;
  roles: Map<string, Role>;
  instances: Map<string, Instance>;
  /** The person behind each agent that has an owner, and behind each of their accounts at a forge. */
  owners: Map<string, string>;
  arbiters: Record<Domain, string>;
  projects: Map<string, ProjectSettings>;
}

function refuse(key: string, problem: string, source = 'business.json'): never {
  throw new Refusal('invalid-business', `${source}: ${key}: ${problem}.`);
}

function makeInstance(name: string, settings: Instance['settings'], roles: Map<string, Role>): Instance {
  const role = roles.get(settings.role) ?? refuse(`instances.${name}.role`, `there is no role ${settings.role}`);
  const person = role.name === HUMAN;
  if (name.toLowerCase() === SERVICE) refuse(`instances.${name}`, "that is the service's own name");
  if (name === HUMAN && !person) refuse(`instances.${name}`, 'only a person can have that name');
  const { left = false } = settings;
  if (left && !person) refuse(`instances.${name}.left`, 'only a person can leave');
  const isKept = (granted: Action): boolean => !left && (settings.limits?.authority?.includes(granted) ?? true);
  const [withinRole, crossRole] = [role.withinRole.filter(isKept), role.crossRole.filter(isKept)];
  const isLimited = Object.keys(settings.limits ?? {}).length > 0;
  if (settings.admin && !person) refuse(`instances.${name}.admin`, 'only a person can be an administrator');
  if (settings.admin && isLimited) refuse(`instances.${name}.admin`, 'an administrator has no limits');
  const admin = person && !left && (settings.admin ?? !isLimited);
  return {
    name,
    role,
    person,
    withinRole,
    crossRole,
    admin,
    left,
    projects: settings.limits?.projects,
    groups: [],
    settings,
  };
}

function narrowToOwner(agent: Instance, instances: Map<string, Instance>): void {
  const { name, person, settings } = agent;
  if (settings.owner === undefined) return;
  const key = `instances.${name}.owner`;
  if (person) refuse(key, 'only an agent has one');
  const owner = instances.get(settings.owner);
  if (!owner?.person) refuse(key, `there is no person ${settings.owner}`);
  if (owner.left && settings.builtin) refuse(key, `${owner.name} has left, and ${name} is built in`);
  agent.owner = owner;
  agent.left = owner.left;
  agent.withinRole = agent.withinRole.filter((granted) => owner.withinRole.includes(granted));
  agent.crossRole = agent.crossRole.filter((granted) => [...owner.withinRole, ...owner.crossRole].includes(granted));
  agent.projects = agent.projects?.filter((project) => maySee(owner, project)) ?? owner.projects;
}

/** A file in which every person has `limits.authority`, and nothing else marks a member, leaves them all administrators. */
function keepAnAdministrator(instances: Map<string, Instance>): void {
  const people = [...instances.values()].filter(isPresentPerson);
  if (people.some(({ admin }) => admin)) return;
  if (people.some(({ settings, projects }) => settings.admin === false || projects))
    refuse('instances', 'at least one person must be an administrator, with no limits and no "admin": false');
  for (const person of people) person.admin = true;
}

function joinGroups({ groups = {} }: BusinessFile, instances: Map<string, Instance>, roles: Map<string, Role>): void {
  for (const [group, members] of Object.entries(groups)) {
    const key = `groups.${group}`;
    // A review rule could not tell the two apart, and a member chooses the names of their coders.
    if (instances.has(group) || roles.has(group)) refuse(key, 'an instance or a role has that name');
    for (const member of members)
      (instances.get(member) ?? refuse(key, `there is no instance ${member}`)).groups.push(group);
  }
}

function checkTeam({ instances, arbiters }: Business): void {
  if (![...instances.values()].some(isPresentPerson)) refuse('instances', 'at least one must be a human');
  for (const [domain, arbiter] of Object.entries(arbiters)) {
    const { role } = instances.get(arbiter) ?? refuse(`arbiters.${domain}`, `there is no instance ${arbiter}`);
    if (role.messaging)
      refuse(`arbiters.${domain}`, `an arbiter's role cannot have messaging lists, as ${role.name} has`);
  }
  for (const { name, person, role, settings } of instances.values()) {
    const playable = !person && (role.crossRole.includes(MERGE) || Object.values(arbiters).includes(name));
    if (settings.builtin && !playable) refuse(`instances.${name}.builtin`, 'only a merge-gate or an arbiter can be');
  }
}

/** A misspelt name would match nobody, and show only much later, as work that is stuck. */
function checkNamesExist({ file, projects, roles, instances }: Business): void {
  const isUnknown = (name: string): boolean => !name.startsWith('@') && !roles.has(name) && !instances.has(name);
  const isGroup = (name: string): boolean => Object.hasOwn(file.groups ?? {}, name);
  const holders = [...projects].flatMap(([name, project]) =>
    everyVariant(project).map(({ prefix, settings }) => [`projects.${name}.${prefix}`, settings.reviews] as const),
  );
  for (const [key, reviews] of [...holders, ['newProjects.', file.newProjects?.reviews ?? []] as const]) {
    const unknown = reviews.flatMap(({ from }) => from).find((name) => isUnknown(name) && !isGroup(name));
    if (unknown) refuse(`${key}reviews`, `there is no role or instance ${unknown}, nor a group`);
  }
  for (const [name, project] of projects) {
    for (const { prefix, settings } of everyVariant(project)) {
      const unknown = settings.autoLand
        ?.flatMap(({ authors = [] }) => authors)
        .find((one) => !isAccount(one) && isUnknown(one));
      if (unknown) refuse(`projects.${name}.${prefix}autoLand`, `there is no role or instance ${unknown}`);
    }
  }
  for (const { name, messaging } of roles.values()) {
    const unknown = Object.values(messaging ?? {})
      .flat()
      .find(isUnknown);
    if (unknown) refuse('messaging', `there is no role or instance ${unknown}`, `roles/${name}.json`);
  }
}

/** These names become folders, or stand in CODEOWNERS, where letter case may not count. */
function checkNamesDiffer(key: string, names: Iterable<string>): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(name.toLowerCase());
    if (twin) refuse(`${key}.${name}`, `it differs from ${twin} only in letter case`);
    seen.set(name.toLowerCase(), name);
  }
}

function peopleBehindOf(name: string, { owner, accounts = [] }: Instance['settings']): [string, string][] {
  return owner ? [[name, owner]] : accounts.map((one) => [one, name]);
}

export function parseBusiness(json: unknown, roles: Map<string, Role>): Business {
  const file = parseInput(businessFile, json, 'business.json', 'invalid-business');
  const instances = new Map(
    Object.entries(file.instances).map(([name, settings]) => [name, makeInstance(name, settings, roles)]),
  );
  for (const instance of instances.values()) narrowToOwner(instance, instances);
  keepAnAdministrator(instances);
  joinGroups(file, instances, roles);
  const business = {
    file,
    roles,
    instances,
    owners: new Map(Object.entries(file.instances).flatMap(([name, settings]) => peopleBehindOf(name, settings))),
    arbiters: file.arbiters,
    projects: new Map(Object.entries(file.projects)),
  };
  checkTeam(business);
  checkNamesExist(business);
  checkNamesDiffer('instances', instances.keys());
  checkNamesDiffer('groups', Object.keys(file.groups ?? {}));
  checkNamesDiffer('projects', business.projects.keys());
  for (const [name, project] of business.projects) {
    const [key, problem] = branchGateProblem(project) ?? [];
    if (problem) refuse(`projects.${name}.${key}`, problem);
  }
  const problem = launchProblem(business) ?? forgeProblem(business);
  if (problem) refuse(...problem);
  return business;
}

export function instanceNamed(business: Business, name: string): Instance {
  return business.instances.get(name) ?? notFound('instance', name, 'List them with: landgate instance list');
}

export function peopleOf(business: Business): string[] {
  return [...business.instances.values()].filter(isPresentPerson).map(({ name }) => name);
}

export function isPresentPerson({ person, left }: Instance): boolean {
  return person && !left;
}

export function agentsOf({ owners }: Business, person: string): string[] {
  return [...owners].flatMap(([agent, owner]) => (owner === person && !isAccount(agent) ? [agent] : []));
}
