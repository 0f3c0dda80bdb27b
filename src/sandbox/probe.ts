import { runSandboxed } from './run-sandboxed.js';

/** Why no sandbox can be made on this machine, and the cure, if that is so. */
export async function sandboxProblem(): Promise<string | undefined> {
  try {
    const status = await runSandboxed(
      { reads: [], hides: [], binds: [], network: false },
      { argv: ['/bin/sh', '-c', ':'], cwd: '/', env: {}, output: 'ignore' },
    );
    return status === 0 ? undefined : `A shell in the sandbox exited with ${status}.`;
  } catch (error) {
    return (error as Error).message;
  }
}
