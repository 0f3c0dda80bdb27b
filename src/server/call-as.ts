import { instanceNamed } from '../broker/settings/business.js';
import type { Mirrors } from '../forge/mirrors.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import type { Call } from '../protocol/client.js';
import { Refusal } from '../protocol/refusal.js';
import type { Context } from './context.js';
import { dispatch } from './dispatch.js';

/** Operations as a built-in instance. It needs no token, and meets every other check. */
export function callAsBuiltin(socket: GitSocket, mirrors: Mirrors, name: string): Call {
  const { broker, url } = socket;
  const caller: Context['caller'] = () => {
    const instance = instanceNamed(broker.business, name);
    if (instance.settings.builtin) return instance;
    throw new Refusal('invalid-token', `${name} is no longer built in.`, { instance: name });
  };
  const context = { socket, mirrors, broker, caller, url, signal: new AbortController().signal };
  return ((operation, input) => dispatch(context, operation, input)) as Call;
}
