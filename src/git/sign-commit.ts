import { execFile } from 'node:child_process';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { runGit } from './start-git.js';
import { storeCommit } from './store-object.js';

const PATIENCE_MS = 10_000;

/** A key with a passphrase must fail at once. Left to itself, ssh-keygen would ask at the service's terminal. */
const NO_PROMPT = { SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };

export function sshKeygen(key: string, args: string[], input = ''): Promise<string> {
  const env = { PATH: process.env.PATH, SSH_AUTH_SOCK: process.env.SSH_AUTH_SOCK, ...NO_PROMPT };
  return new Promise((resolve, reject) => {
    const { stdin } = execFile('ssh-keygen', [...args, '-f', key], { env, timeout: PATIENCE_MS }, (error, out, err) => {
      if (!error) return resolve(out.trim());
      const cause = error.code === 'ENOENT' ? 'ssh-keygen is not installed' : err.trim().split('\n').at(-1);
      reject(new Refusal('signing-failed', `The key ${key} cannot be used: ${cause || 'ssh-keygen did not answer'}.`));
    });
    stdin?.on('error', () => {}).end(input);
  });
}

/** Writes the commit again: on this first parent, with more trailers, and signed as `git commit -S` would sign it. */
export async function signedCopy(
  gitDir: string,
  commit: CommitId,
  { parent, trailers, key }: { parent: CommitId; trailers: string[]; key: string },
): Promise<CommitId> {
  const { stdout } = await runGit(gitDir, ['cat-file', 'commit', commit]);
  const text = `${stdout.toString().replace(/\nparent \w+/, `\nparent ${parent}`)}${trailers.map((line) => `${line}\n`).join('')}`;
  const signature = await sshKeygen(key, ['-Y', 'sign', '-n', 'git'], text);
  return storeCommit(
    gitDir,
    text.replace('\n\n', () => `\ngpgsig ${signature.replaceAll('\n', '\n ')}\n\n`),
  );
}
