import { type Caller, findCaller } from '../client/caller.js';
import { type Call, connect, type OperationName, type Output, type Request } from '../protocol/client.js';
import { type Lines, show } from './output.js';

let found: Caller | undefined;

/** Who this command acts as. */
export function caller(): Caller {
  found ??= findCaller();
  return found;
}

export const call: Call = (operation, input, options) => connect(caller())(operation, input, options);

/** The whole of most commands: one operation, and its output in words or as JSON. */
export async function perform<Name extends OperationName>(
  operation: Name,
  input: Request<Name>,
  render: (output: Output<Name>) => Lines,
): Promise<void> {
  show(await call(operation, input), render);
}
