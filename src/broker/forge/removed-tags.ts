import type { Lock } from '../landing/lock.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';

export interface RemovedTag {
  tag: string;
  /** What the ref named: a commit, or the object of an annotated tag. */
  object: string;
  removedBy: string;
  reason: string;
}

export function removedTags(broker: Broker, project: string): RemovedTag[] {
  return broker.all('SELECT tag, object, removedBy, reason FROM removed_tags WHERE project = ?', project);
}

export function recordTagRemoval({ broker, project }: Lock, { tag, object, removedBy, reason }: RemovedTag): void {
  broker.atomically(() => {
    broker.run('INSERT OR REPLACE INTO removed_tags VALUES (?, ?, ?, ?, ?)', project, tag, object, removedBy, reason);
    appendEvent(broker, 'tag.removed', removedBy, `${project}:${tag}`, { project, tag, object, reason });
  });
}
