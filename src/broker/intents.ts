import type { CommitId, GateRunId, LandingId } from '../protocol/ids.js';
import type { Broker } from './broker.js';
import type { Held } from './held.js';

export interface LandedMember {
  landing: LandingId;
  commit: CommitId;
  /** The green run that covers it; null when no step applied or a person waived the gate. */
  gateRun: GateRunId | null;
}

interface Move {
  branch: string;
  /** Null for a ref that does not exist. */
  from: CommitId | null;
  to: CommitId | null;
}

export interface LandIntent extends Move {
  kind: 'land';
  members: LandedMember[];
}

export interface PersonIntent extends Move {
  kind: 'create' | 'restore';
  person: string;
  reason?: string;
}

/** A move of a protected branch, stored before the ref is touched. It stays open until the outcome is recorded. */
export type Intent = LandIntent | PersonIntent;

export function storeIntent<Stored extends Intent>({ broker, project }: Held, intent: Stored): Stored {
  broker.run('INSERT INTO intents VALUES (?, ?)', project, intent);
  return intent;
}

export function openIntent(broker: Broker, project: string): Intent | undefined {
  return broker.one<{ intent: Intent }>('SELECT intent FROM intents WHERE project = ?', project)?.intent;
}

export function closeIntent({ broker, project }: Held): void {
  broker.run('DELETE FROM intents WHERE project = ?', project);
}
