import type { ProjectSettings } from '../protocol/project-settings.js';
import { notFound } from '../protocol/refusal.js';
import type { Broker } from './broker.js';
import type { Held } from './held.js';

export interface Protection {
  protect: string[];
  defaultBranch: string;
}

export interface Project extends Omit<ProjectSettings, 'protect'>, Protection {
  name: string;
}

export function storedProtection(broker: Broker, project: string): Protection | undefined {
  return broker.one('SELECT protect, defaultBranch FROM projects WHERE name = ?', project);
}

export function storeProtection({ broker, project }: Held, { protect, defaultBranch }: Protection): void {
  broker.run('INSERT OR REPLACE INTO projects VALUES (?, ?, ?)', project, protect, defaultBranch);
}

export function projectNamed(broker: Broker, name: string): Project {
  const settings = broker.business.projects.get(name);
  const protection = storedProtection(broker, name);
  if (!settings || !protection) notFound('project', name, 'List them with: landgate project list');
  return { ...settings, ...protection, name };
}
