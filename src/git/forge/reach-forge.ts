import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { accessProblem, trusting } from '../foreign-repository.js';
import { GitFailure } from '../git-failure.js';
import { type GitOptions, startGitInTurn } from '../start-git.js';
import { withoutCredential } from './credential-file.js';

/** One place at a forge, and the file that may hold a credential for it. */
export interface Forge {
  url: string;
  credentialFile: string;
}

export interface ForgeAnswer {
  ok: boolean;
  stdout: string;
  /** Git's complaints on one line, without the credential. */
  said: string;
}

const SILENCE_SECONDS = 120;
const SAID_LENGTH = 1000;

/** What the service's own environment says about the network. */
const NETWORK_VARIABLES = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|SSH_AUTH_SOCK)$/i;

/**
 * By itself git-credential-store erases a credential that a server has refused once. This keeps it, and notes the refusal
 * in the file LANDGATE_REFUSED, where that is set, so as not to offer it again.
 */
const CREDENTIAL_HELPER = `!f() { case $1 in
  get) test -e "$LANDGATE_REFUSED" || git credential-store --file="$LANDGATE_CREDENTIALS" get ;;
  erase) test -z "$LANDGATE_REFUSED" || : >"$LANDGATE_REFUSED" ;;
esac; }; f`.replaceAll('\n', ' ');

const CONFIG = {
  'credential.helper': CREDENTIAL_HELPER,
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': String(SILENCE_SECONDS),
};

function environment({ credentialFile }: Forge): Record<string, string | undefined> {
  const ssh = process.env.GIT_SSH_COMMAND || 'ssh';
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name))),
    GIT_SSH_COMMAND: `${ssh} -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30`,
    LANDGATE_CREDENTIALS: credentialFile,
  };
}

/** Git speaks of prompts where it only lacks a credential. */
function complaintIn(stderr: string): string {
  const plain = stderr
    .replace(/^hint:.*$/gm, '')
    .replace(
      /could not read Username for '(.*)': terminal prompts disabled/,
      '$1 asks for a token. A person gives one with --forge-token-file, to landgate project forge.',
    );
  return oneLine(plain).slice(0, SAID_LENGTH);
}

export function forgeFailed({ url }: Forge, cause: string): Refusal {
  return new Refusal('upstream-failed', cause.includes(url) ? cause : `${url}: ${cause}`);
}

/** Runs a git command that talks to the forge. The credential goes from its file to git, through no argument or variable. */
export async function reachForge(
  gitDir: string,
  forge: Forge,
  args: string[],
  options: GitOptions,
): Promise<ForgeAnswer> {
  const git = await startGitInTurn(gitDir, trusting(forge.url, args), {
    ...options,
    config: { ...CONFIG, ...options.config },
    env: { ...environment(forge), ...options.env },
  }).catch((error: unknown) => {
    throw error instanceof GitFailure ? forgeFailed(forge, error.stderr) : error;
  });
  git.stdin.end();
  let stdout = '';
  git.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    stdout += chunk;
  });
  const { status, stderr, timedOut } = await git.ended;
  if (options.signal?.aborted) throw new Error(`The call to ${forge.url} was cancelled.`);
  const [out = '', err = ''] = [stdout, stderr].map((output) => withoutCredential(forge.credentialFile, output));
  const said = complaintIn(err) || `git exited with ${status}`;
  if (timedOut) throw forgeFailed(forge, said);
  // A short token may occur in a commit id by chance, so the output of a success is left as it is.
  if (status === 0) return { ok: true, stdout, said };
  return { ok: false, stdout: out, said: accessProblem(forge.url, args) ?? said };
}
