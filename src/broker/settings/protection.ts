import { isProtected } from '../../protocol/protected-branch.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import type { BusinessFile } from './business.js';
import { projectNamed, type Protection } from './projects.js';

export function storeProtection({ broker, project }: Lock, { protect, defaultBranch }: Protection): void {
  broker.run('INSERT OR REPLACE INTO projects VALUES (?, ?, ?)', project, protect, defaultBranch);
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
