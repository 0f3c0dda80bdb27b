import type { CommitId, GateRunId, LandingId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import type { Lock } from './lock.js';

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

/** The last check of a landing: every one before it was made under the business file that is still in force. */
export function storeIntent<Stored extends Intent>({ broker, project, settings }: Lock, intent: Stored): Stored {
  if (intent.kind === 'land' && settings !== broker.business.file)
    throw new Refusal('project-busy', 'The business file changed while the landing was being checked.');
  broker.run('INSERT INTO intents VALUES (?, ?)', project, intent);
  return intent;
}

export function openIntent(broker: Broker, project: string): Intent | undefined {
  return broker.one<{ intent: Intent }>('SELECT intent FROM intents WHERE project = ?', project)?.intent;
}

export function closeIntent({ broker, project }: Lock): void {
  broker.run('DELETE FROM intents WHERE project = ?', project);
}
