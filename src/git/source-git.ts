import { FOR_CLONING } from './clean-environment.js';
import { trusting } from './foreign-repository.js';
import { gitText } from './start-git.js';

/** A host that has stopped answering must not hold the import for an hour. */
const SILENCE_SECONDS = 300;

/** The user's settings say how to reach the source. They must not shape the copy, or turn down its old commits. */
const IMPORT_CONFIG = { 'fetch.fsckObjects': 'false', 'clone.rejectShallow': 'false' };
const REACHING_VARIABLES = /^GIT_(SSH|SSL_|ASKPASS$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** Runs a command that reads `from`, which is being imported to `gitDir`, with the settings of the service's Unix user. */
export function readSource(gitDir: string, from: string, args: string[]): Promise<string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('GIT_') || REACHING_VARIABLES.test(name),
  );
  const unset = { ...FOR_CLONING, GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined };
  return gitText(gitDir, trusting(from, args), {
    config: IMPORT_CONFIG,
    env: { ...unset, ...Object.fromEntries(inherited), GIT_TEMPLATE_DIR: '', LANGUAGE: 'en' },
    silence: { seconds: SILENCE_SECONDS },
  });
}
