/** A program to run so that none of its processes outlives it, its signal or the service. */
export interface Command {
  argv: string[];
  /** As the program sees it. */
  cwd: string;
  /** All that the program gets; nothing is inherited. */
  env: Record<string, string>;
  /** The descriptor that takes its standard output and error. Its standard input is empty. */
  output: number | 'ignore';
  /** Aborting it kills every process of the command. */
  signal?: AbortSignal;
  /** Gets the id, on the host, of the process that the command's others descend from. */
  onStart?: (pid: number) => void;
}

/** Calls back once the signal has aborted, which it may have already. Returns how to stop listening. */
export function whenAborted(signal: AbortSignal | undefined, act: () => void): () => void {
  if (signal?.aborted) act();
  else signal?.addEventListener('abort', act, { once: true });
  return () => signal?.removeEventListener('abort', act);
}
