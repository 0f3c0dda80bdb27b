import { type SimpleGit, simpleGit } from 'simple-git';

/** A host that waits for a password which nobody will type must not hold the import for ever. */
const SILENCE_MS = 300_000;

/** The user's settings say how to reach the source. They must not shape the copy, or turn down its old commits. */
const IMPORT_CONFIG = [
  'fetch.fsckObjects=false',
  'clone.rejectShallow=false',
  'init.defaultRefFormat=files',
  'core.hooksPath=/dev/null',
  'core.fsync=objects,reference',
];
const REACHING_VARIABLES = /^GIT_(SSH|SSL_|ASKPASS$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** Git for reading a repository that is being imported. */
export function sourceGit(): SimpleGit {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('GIT_') || REACHING_VARIABLES.test(name),
  );
  const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', GIT_TEMPLATE_DIR: '', LANGUAGE: 'en' };
  return simpleGit({
    config: IMPORT_CONFIG,
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    timeout: { block: SILENCE_MS },
  }).env(env);
}
