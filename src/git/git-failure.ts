export class GitFailure extends Error {
  readonly stderr: string;
  readonly killed: boolean;

  constructor(command: string | undefined, stderr: string, status: number | null) {
    super(`git ${command} ${status === null ? 'was killed' : `exited with ${status}`}: ${stderr}`);
    this.stderr = stderr;
    this.killed = status === null;
  }
}
