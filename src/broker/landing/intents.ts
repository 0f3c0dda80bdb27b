import type { CommitId, GateRunId, LandingId } from '../../protocol/ids.js';
import { orRefusal, Refusal } from '../../protocol/refusal.js';
import { checkLand, type Permit } from './check-land.js';
import type { Lock } from './lock.js';

export interface LandedMember {
  landing: LandingId;
  commit: CommitId;
  /** The green run that covers it; null when no step applied or a person waived the gate. */
  gateRun: GateRunId | null;
  /** The same for each job that it needs. `gateRun` is that of the plain steps. */
  jobRuns?: GateRunId[];
  /** Only a person's waiver let it do without one of them. */
  waiverUsed?: boolean;
}

export interface Move {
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

function store<Stored extends Intent>({ broker, project }: Lock, intent: Stored): Stored {
  broker.run('INSERT INTO intents VALUES (?, ?)', project, intent);
  return intent;
}

function stillHolds(lock: Lock, { task, decision, base }: Permit): boolean {
  const request = { lander: decision.raisedBy, task: task.id, decision: decision.id };
  return !(orRefusal(() => checkLand(lock, request, base)) instanceof Refusal);
}

/**
 * Stores the move that the permits allow, one member for each. A revocation and an edit of the business file wait for no
 * lock, so this is the last check: if either has come since the permits were given, nothing is stored.
 */
export function storeIntent(lock: Lock, permits: Permit[], members: LandedMember[]): LandIntent | undefined {
  const [branch, to] = [permits[0]?.branch, members.at(-1)?.commit];
  if (!branch || !to || members.length !== permits.length) throw new Error('Each member of a move needs a permit.');
  if (lock.settings !== lock.broker.business.file || !permits.every((permit) => stillHolds(lock, permit)))
    return undefined;
  return store(lock, { kind: 'land', branch: branch.branch, from: branch.tip, to, members });
}

export function storePersonIntent(lock: Lock, intent: PersonIntent): PersonIntent {
  return store(lock, intent);
}

declare const proof: unique symbol;

/** An open intent whose ref is known to have moved. Only such a one is recorded. */
export type CarriedOut<Stored extends Intent = Intent> = Stored & { readonly [proof]: true };
