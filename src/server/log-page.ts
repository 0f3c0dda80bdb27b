import { seqOf } from '../broker/store/paging.js';
import { gateLogGrown, readGateLog } from '../gate/gate-log.js';
import type { GateRunId, AgentRunId } from '../protocol/ids.js';
import type { Context } from './context.js';
import { NEWS_SECONDS, type Waiting, waitWith } from './waiting.js';

interface LogRequest<Id> extends Waiting {
  run: Id;
  cursor?: string | null;
  pageBytes: number;
}

/** The next page of the log of a gate run or an agent's run. `look` gives that run as it now is. */
export async function logPage<Id extends GateRunId | AgentRunId, State>(
  context: Context,
  input: LogRequest<Id>,
  look: () => { state: State; endedAt: string | null },
): Promise<{ run: Id; state: State; text: string; cursor: string | null }> {
  const { broker } = context;
  const { run, pageBytes } = input;
  const from = seqOf(input.cursor) ?? 0;
  const isOver = (): boolean => look().endedAt !== null;
  const sleep = (signal: AbortSignal): Promise<void> =>
    Promise.race([broker.changes.until(run, isOver, signal), gateLogGrown(broker.home, run, from, signal)]);
  if (!isOver()) await waitWith(context, input, sleep, NEWS_SECONDS);
  // The state is read before the log, so that a null cursor never leaves out a last line.
  const { state, endedAt } = look();
  const { text, offset, atEnd } = await readGateLog(broker.home, run, from, pageBytes);
  return { run, state, text, cursor: endedAt && atEnd ? null : String(offset) };
}
