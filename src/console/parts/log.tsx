import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Refusal } from '../../protocol/refusal.js';
import { Pending, Problem } from './layout.js';
import { call } from '../service/call.js';
import { pause } from '../service/live.js';
import { useQuery } from '../service/use-query.js';
import { logText } from './log-text.js';

const PAGE_BYTES = 1_000_000;
const POLL_MS = 1000;

const SOURCES = {
  gate: { operation: 'read_gate_log', command: 'landgate gate log' },
  agent: { operation: 'read_run_log', command: 'landgate runs log' },
} as const;

interface LiveLogProps {
  of: keyof typeof SOURCES;
  run: string;
  size: 'short' | 'tall';
}

interface Log {
  text: string;
  /** Its start was dropped, to keep the page quick. */
  cut: boolean;
  ended: boolean;
  error?: Error;
}

/** Polls, where the trail waits: a browser has only six connections for all the logs on a page. */
async function follow({ of, run, size }: LiveLogProps, show: (log: Log) => void, signal: AbortSignal): Promise<void> {
  const keep = size === 'tall' ? 400_000 : 20_000;
  let log: Log = { text: '', cut: false, ended: false };
  let cursor: string | null = null;
  while (!log.ended && !signal.aborted) {
    const page: { text: string; cursor: string | null } | Error = await call(
      SOURCES[of].operation,
      { run, cursor, pageBytes: PAGE_BYTES },
      signal,
    ).catch((error: Error) => error);
    if (page instanceof Error) log = { ...log, error: page, ended: page instanceof Refusal };
    else {
      const text = log.text + page.text;
      cursor = page.cursor;
      log = { text: text.slice(-keep), cut: log.cut || text.length > keep, ended: cursor === null };
    }
    if (!signal.aborted) show(log);
    if (page instanceof Error || page.text.length < PAGE_BYTES / 4) await pause(POLL_MS, signal);
  }
}

/** Stays at the end as text arrives, unless the reader has scrolled up. */
function LogBox({ text, size }: { text: string; size: 'short' | 'tall' }): VNode {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text]);
  return (
    <pre
      ref={box}
      class={`log ${size}`}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 20;
      }}
    >
      {useMemo(() => logText(text).trimEnd(), [text])}
    </pre>
  );
}

export function LogTail({ text }: { text: string }): VNode {
  return <LogBox text={text} size="short" />;
}

/** Lines that are read from their top. */
export function FailureLines({ text, label = 'What failed' }: { text: string; label?: string }): VNode {
  return (
    <pre class="log short" tabIndex={0} role="region" aria-label={label}>
      {logText(text)}
    </pre>
  );
}

function Matches({ run, search }: { run: string; search: string }): VNode {
  const query = useQuery('read_gate_log', { run, search, context: 2 });
  if (!query.data) return <Pending query={query} />;
  const { text, cursor } = query.data;
  return (
    <>
      {cursor && <p class="soft">These are the first matches. Search for more exact words to see fewer.</p>}
      <pre class="log tall" tabIndex={0} role="region" aria-label="Matching lines">
        {logText(text) || 'No line holds that text.'}
      </pre>
    </>
  );
}

/** A gate run's log, or the lines of it that hold what the reader typed. */
export function SearchableLog({ run }: { run: string }): VNode {
  const [search, setSearch] = useState('');
  return (
    <>
      <p>
        <input
          type="search"
          aria-label="Search the log"
          placeholder="Search the log"
          maxLength={200}
          onChange={(event) => setSearch(event.currentTarget.value)}
          onInput={(event) => event.currentTarget.value || setSearch('')}
        />
      </p>
      {search ? <Matches key={search} run={run} search={search} /> : <LiveLog of="gate" run={run} size="tall" />}
    </>
  );
}

export function LiveLog(props: LiveLogProps): VNode {
  const { of, run, size } = props;
  const [log, setLog] = useState<Log>();
  useEffect(() => {
    const stop = new AbortController();
    void follow(props, setLog, stop.signal);
    return () => stop.abort();
  }, [run]);
  return (
    <>
      {log?.error && <Problem error={log.error} />}
      {log?.cut && size === 'tall' && (
        <p class="soft">
          This is the end of a long log. For all of it: <code>{`${SOURCES[of].command} ${run}`}</code>
        </p>
      )}
      <LogBox text={log?.text || (log?.ended ? 'The run printed nothing.' : 'No output yet.')} size={size} />
    </>
  );
}
