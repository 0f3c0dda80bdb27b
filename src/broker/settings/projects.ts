import { notFound } from '../../protocol/refusal.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { Broker } from '../store/broker.js';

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
