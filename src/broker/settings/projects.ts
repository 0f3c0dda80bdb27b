import { isProtected } from '../../protocol/protected-branch.js';
import { notFound } from '../../protocol/refusal.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import type { BusinessFile } from './business.js';

export interface Protection {
  protect: string[];
  defaultBranch: string;
}

export interface Project extends Omit<ProjectSettings, 'protect'>, Protection {
  name: string;
  /** The person behind each owned agent, which twoPerson goes by. */
  owners: ReadonlyMap<string, string>;
}

export function storedProtection(broker: Broker, project: string): Protection | undefined {
  return broker.one('SELECT protect, defaultBranch FROM projects WHERE name = ?', project);
}

export function storeProtection({ broker, project }: Lock, { protect, defaultBranch }: Protection): void {
  broker.run('INSERT OR REPLACE INTO projects VALUES (?, ?, ?)', project, protect, defaultBranch);
}

export function noSuchProject(name: string): never {
  return notFound('project', name, 'List them with: landgate project list');
}

export function projectNamed(broker: Broker, name: string): Project {
  const settings = broker.business.projects.get(name);
  const protection = storedProtection(broker, name);
  if (!settings || !protection) noSuchProject(name);
  return { ...settings, ...protection, name, owners: broker.business.owners };
}

/** The project with its reviews, gate, strategy and rules as they hold for one branch. */
export function projectFor(broker: Broker, name: string, branch: string): Project {
  return settingsFor(projectNamed(broker, name), branch);
}

/** The project as the file has it, whether or not all of that is in force yet. */
export function listedProject({ projects }: BusinessFile, name: string): ProjectSettings | undefined {
  return Object.hasOwn(projects, name) ? projects[name] : undefined;
}

/** Whether the record has the `protect` list that these settings ask for. */
export function hasProtectionOf({ protect }: ProjectSettings, stored: Protection | undefined): boolean {
  return !!stored && JSON.stringify(protect ?? [stored.defaultBranch]) === JSON.stringify(stored.protect);
}

/** A new `protect` list waits for the project's lock. Meanwhile no push may write a branch that either list names. */
export function isOrWillBeProtected(broker: Broker, name: string, branch: string): boolean {
  const { protect, defaultBranch } = projectNamed(broker, name);
  const listed = listedProject(broker.business.file, name)?.protect ?? [defaultBranch];
  return isProtected({ protect: [...protect, ...listed] }, branch);
}
