import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * This process's environment with `home` in place of the user's: none of their Landgate data, logins, XDG folders
 * or git settings. Git gets a name to commit under and nothing else.
 */
export function isolatedEnv(home: string): NodeJS.ProcessEnv {
  writeFileSync(join(home, '.gitconfig'), '[user]\n\tname = coder\n\temail = coder@example.com\n');
  const kept = Object.entries(process.env).filter(([name]) => !/^(LANDGATE|XDG|GIT)_/.test(name));
  // A proxy that the user has set cannot reach a service on loopback.
  const noProxy = [process.env.no_proxy ?? process.env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return {
    ...Object.fromEntries(kept),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    no_proxy: noProxy,
    NO_PROXY: noProxy,
  };
}
