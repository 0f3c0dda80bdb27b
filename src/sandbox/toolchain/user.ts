import { homedir } from 'node:os';
import { join } from 'node:path';
import { isWithin, realPaths } from '../host-paths.js';

/** The user whom the service runs as. */
export interface User {
  env: NodeJS.ProcessEnv;
  home: string;
  realHome: string;
  /** The XDG folders. */
  config: string;
  data: string;
}

export function userOf(env: NodeJS.ProcessEnv): User {
  const home = env.HOME ?? homedir();
  const [realHome = home] = realPaths([home]);
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  return { env, home, realHome, config, data: env.XDG_DATA_HOME || join(home, '.local/share') };
}

/** Whether the path exists, and can be shown without all of the user's home or of `/tmp`. */
export function isNarrow(path: string, { realHome }: User): boolean {
  return realPaths([path]).some((real) => !isWithin(realHome, real) && real !== '/tmp');
}

/** The user's programs, as a command with a home folder of its own needs them. */
export interface Toolchain {
  /** Host paths to make readable. */
  paths: string[];
  env: Record<string, string>;
  /** What `furnishHome` writes, by the path in that home. */
  homeFiles: Record<string, string>;
}
