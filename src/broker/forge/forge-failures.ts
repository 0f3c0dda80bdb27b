import { SERVICE } from '../../protocol/ids.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export interface ForgeFailure {
  failure: string;
  since: string;
}

export function forgeFailureOf(broker: Broker, project: string): ForgeFailure | undefined {
  return broker.one('SELECT failure, since FROM forge_failures WHERE project = ?', project);
}

/** The trail gets the start and the end of a series of failures, and none of the attempts between. */
export function recordForgeAttempt(broker: Broker, project: string, failure: string | undefined): void {
  const before = forgeFailureOf(broker, project);
  if (before?.failure === failure) return;
  broker.atomically(() => {
    broker.run('DELETE FROM forge_failures WHERE project = ?', project);
    if (failure) broker.run('INSERT INTO forge_failures VALUES (?, ?, ?)', project, failure, before?.since ?? now());
    if (failure && !before) appendEvent(broker, 'forge.failed', SERVICE, project, { message: failure });
    if (before && !failure) appendEvent(broker, 'forge.recovered', SERVICE, project, { since: before.since });
  });
}
