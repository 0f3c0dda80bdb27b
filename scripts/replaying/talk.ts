import { runGit } from '../../src/git/start-git.js';
import type { Member } from '../local-service.js';

export type Talk = (command: 'push' | 'fetch', refspec: string) => Promise<unknown>;

/** Pushes and fetches between a repository and the service's remote, as the member. */
export function talkTo(gitDir: string, remote: string, { name, token }: Member): Talk {
  const config = { 'http.extraHeader': `Authorization: Basic ${Buffer.from(`${name}:${token}`).toString('base64')}` };
  return (command, refspec) => runGit(gitDir, [command, remote, refspec], { config });
}
