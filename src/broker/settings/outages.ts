import { SERVICE } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

/** Why a project is out of service, and since when. */
interface Outage {
  message: string;
  since: string;
}

/** The trail is where an outage is kept, so a restart neither forgets one nor reports it again. */
export function outageOf(broker: Broker, project: string): Outage | undefined {
  const sql = `SELECT body ->> 'message' AS message, at AS since FROM events WHERE seq = (
    SELECT max(seq) FROM events WHERE kind IN ('project.unavailable', 'project.available', 'project.removed') AND subject = ?
  ) AND kind = 'project.unavailable'`;
  return broker.one(sql, project);
}

export function projectUnavailable(project: string, message: string): Refusal {
  return new Refusal('project-unavailable', `${project} is out of service. ${message}`, {
    next: 'A person mends the repository, or makes a whole copy beside it and renames that into place. The project then returns by itself: landgate doctor',
    project,
  });
}

export function projectBusy(project: string, message: string): Refusal {
  return new Refusal('project-busy', `${project} is busy. ${message}`, { project });
}

/** Whether a refusal says only that the project cannot answer now, and nothing about what was asked. */
export function isOutage({ code }: Refusal): boolean {
  return code === 'project-unavailable' || code === 'project-busy';
}

export function recordOutage(broker: Broker, project: string, message: string): void {
  if (outageOf(broker, project)?.message === message) return;
  appendEvent(broker, 'project.unavailable', SERVICE, project, { message });
}

export function endOutage(broker: Broker, project: string): void {
  if (outageOf(broker, project)) appendEvent(broker, 'project.available', SERVICE, project, {});
}
