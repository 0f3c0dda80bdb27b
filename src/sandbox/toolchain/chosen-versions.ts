import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import { pathsIn } from '../host-paths.js';
import type { User } from './user.js';

type Table = Record<string, unknown>;

/** Of mise's settings, those that bear on the choice of a version. Others, like its `[env]`, can hold secrets. */
const CHOOSING = /^((idiomatic|legacy)_version_file.*|(disable|enable)_tools|experimental)$/;
const VERSION_FIELDS = /^(version|path|prefix|ref|os)$/;

/** The files from which asdf learns the user's default versions, and whether files such as `.nvmrc` count. */
export function asdfChoices({ env, home }: User): Record<string, string> {
  const legacy = /^\s*legacy_version_file\s*=\s*yes\b/m.test(textOf(env.ASDF_CONFIG_FILE || join(home, '.asdfrc')));
  const lines = toolVersions(home).map((words) => `${words.join(' ')}\n`);
  return {
    ...(lines.length > 0 && { '.tool-versions': lines.join('') }),
    ...(legacy && { '.asdfrc': 'legacy_version_file = yes\n' }),
  };
}

/** One file with all that the user's and the system's files for mise say about versions, and nothing else of them. */
export function miseChoices(user: User): Record<string, string> {
  const { env, home, config } = user;
  const system = filesIn(env.MISE_SYSTEM_CONFIG_DIR || '/etc/mise', user);
  const own = env.MISE_GLOBAL_CONFIG_FILE
    ? [env.MISE_GLOBAL_CONFIG_FILE]
    : filesIn(env.MISE_CONFIG_DIR || join(config, 'mise'), user);
  const inHome = ['mise.toml', '.mise.toml', 'mise.local.toml', '.mise.local.toml'].map((name) => join(home, name));
  const listed = { tools: Object.fromEntries(toolVersions(home).map(([tool, ...versions]) => [tool, versions])) };
  const files: Table[] = [...[...system, ...own].map(tomlOf), listed, ...inHome.map(tomlOf)];
  const merged = (...keys: string[]): Table =>
    Object.assign({}, ...files.flatMap((file) => keys.map((key) => file[key])));

  const tools = Object.entries(merged('tools')).map(([tool, choice]) => [tool, withoutOptions(choice)]);
  const text = stringify({
    tools: Object.fromEntries(tools),
    tool_alias: merged('alias', 'tool_alias'),
    settings: only(merged('settings'), CHOOSING),
  });
  return { '.config/mise/config.toml': text };
}

/** A later one overrides an earlier one. */
function filesIn(folder: string, { env }: User): string[] {
  const named = (variant: string): string[] => ['config', 'mise'].map((name) => join(folder, `${name}${variant}.toml`));
  const variants = [
    '',
    '.local',
    ...(env.MISE_ENV?.split(',').flatMap((name) => [`.${name}`, `.${name}.local`]) ?? []),
  ];
  return [...pathsIn(join(folder, 'conf.d')).filter((path) => path.endsWith('.toml')), ...variants.flatMap(named)];
}

/** A tool's options say how to install it, at times with a token. */
function withoutOptions(choice: unknown): unknown {
  if (Array.isArray(choice)) return choice.map(withoutOptions);
  return typeof choice === 'object' ? only(choice as Table, VERSION_FIELDS) : choice;
}

function only(table: Table, keys: RegExp): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keys.test(key)));
}

/** Each line's tool and versions, without comments. */
function toolVersions(home: string): string[][] {
  return textOf(join(home, '.tool-versions'))
    .split('\n')
    .map((line) => line.replace(/#.*/s, '').trim().split(/\s+/))
    .filter((words) => words.length > 1);
}

function tomlOf(path: string): Table {
  try {
    return parse(textOf(path));
  } catch (error) {
    // The parser's own message quotes the file.
    if (!(error instanceof TomlError)) throw error;
    throw new Error(
      `The versions chosen with mise are unknown, since ${path} is not valid TOML. Mend its line ${error.line}.`,
    );
  }
}

function textOf(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : '';
}
