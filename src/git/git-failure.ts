function endingOf(status: number | null, timedOut: boolean): string {
  if (timedOut) return 'passed its deadline';
  return status === null ? 'was killed' : `exited with ${status}`;
}

export class GitFailure extends Error {
  readonly stderr: string;
  /** It ended by a signal, and so may have left lock files. */
  readonly killed: boolean;
  /** It passed its deadline, or never got a place in the pool. That says nothing about what it was asked. */
  readonly timedOut: boolean;

  constructor(command: string | undefined, stderr: string, status: number | null, timedOut = false) {
    super(`git ${command} ${endingOf(status, timedOut)}: ${stderr}`);
    this.stderr = stderr;
    this.killed = status === null;
    this.timedOut = timedOut;
  }
}
