import type { Lock } from '../broker/landing/lock.js';
import type { Instance } from '../broker/settings/business.js';
import type { Broker } from '../broker/store/broker.js';
import { taskById } from '../broker/tasks/tasks.js';
import type { Mirrors } from '../forge/mirrors.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { type CandidateId, type TaskId, taskOf } from '../protocol/ids.js';
import type { Input, OperationName, Output } from '../protocol/operations/operations.js';

/** What a handler gets beside its input. */
export interface Context {
  socket: GitSocket;
  mirrors: Mirrors;
  broker: Broker;
  /** Who is calling, as of now. Ask after any wait: a token can be revoked and grants can change. */
  caller: () => Instance;
  /** The token of the call. A console session has none. */
  token?: string;
  /** Aborts when the caller hangs up or the service stops. It ends waits, and never undoes what was done. */
  signal: AbortSignal;
  /** The URL at which the caller reached the service. */
  url: string;
}

export type Handlers<Names extends OperationName> = {
  [Name in Names]: (context: Context, input: Input<Name>) => Output<Name> | Promise<Output<Name>>;
};

/** Does the work under the lock of the task's repository. */
export function withTaskLock<Result>(
  { socket, broker }: Context,
  id: TaskId | CandidateId,
  work: (lock: Lock) => Result,
): Promise<Result> {
  return socket.repository(taskById(broker, taskOf(id)).project).withLock(work);
}
