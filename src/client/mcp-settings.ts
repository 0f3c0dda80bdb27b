import { appendFileSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { z } from 'zod';
import { shipped } from '../protocol/home.js';
import { parseInput } from '../protocol/parse-input.js';
import { Refusal } from '../protocol/refusal.js';
import type { WorkTree } from './work-tree.js';

export type AgentClient = 'claude' | 'codex';

/** A settings file as it should be. `text` is undefined when it already names a Landgate server. */
export interface Settings {
  path: string;
  text: string | undefined;
}

interface ServerCommand {
  command: string;
  args: string[];
}

const servers = z.record(z.string(), z.unknown()).optional();

function serverCommand(): ServerCommand {
  // npx and npm scripts put folders on the PATH that the agent's client will not have.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return folders.some((folder) => existsSync(join(folder, 'landgate')))
    ? { command: 'landgate', args: ['mcp'] }
    : { command: process.execPath, args: [shipped('bin', 'landgate.js'), 'mcp'] };
}

function forClaude(text: string): string | undefined {
  const settings = JSON.parse(text.trim() || '{}');
  const { mcpServers } = parseInput(z.object({ mcpServers: servers }), settings, 'its content');
  if (mcpServers?.landgate) return undefined;
  return `${JSON.stringify({ ...settings, mcpServers: { ...mcpServers, landgate: serverCommand() } }, null, 2)}\n`;
}

/** The table is appended, which keeps the file's comments and layout. */
function forCodex(text: string, root: string): string | undefined {
  if (parseInput(z.object({ mcp_servers: servers }), parseToml(text), 'its content').mcp_servers?.landgate)
    return undefined;
  const table = stringifyToml({ mcp_servers: { landgate: { ...serverCommand(), cwd: root } } }).trim();
  const added = `${text.trim() ? `${text.trimEnd()}\n\n` : ''}${table}\n`;
  // A file that gives mcp_servers as an inline table cannot be added to.
  parseToml(added);
  return added;
}

const CLIENTS = {
  claude: { path: '.mcp.json', add: forClaude },
  codex: { path: '.codex/config.toml', add: forCodex },
};

/** Reads a client's settings and adds the server to them, writing nothing. */
export function planSettings(root: string, client: AgentClient): Settings {
  const { path, add } = CLIENTS[client];
  const file = join(root, path);
  const refuse = (cause: string): never => {
    throw new Refusal('invalid-request', `Landgate cannot be added to ${file}: ${cause}`, {
      next: 'Mend that file, or attach with --client none and add the command `landgate mcp` by hand.',
    });
  };
  if ([file, dirname(file)].some((entry) => lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink())) {
    refuse('it is behind a symbolic link, so other checkouts may share it.');
  }
  try {
    return { path, text: add(existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '', root) };
  } catch (error) {
    return refuse((error as Error).message);
  }
}

function exclude(tree: WorkTree, path: string): void {
  const file = join(tree.checkout.commonDir, 'info', 'exclude');
  mkdirSync(dirname(file), { recursive: true });
  if (!existsSync(file) || !readFileSync(file, 'utf8').split(/\r?\n/).includes(`/${path}`)) {
    appendFileSync(file, `\n/${path}\n`);
  }
}

/** Writes the settings and keeps them out of commits. Returns whether that hides a change to a tracked file. */
export async function writeSettings(tree: WorkTree, { path, text }: Settings): Promise<boolean> {
  const tracked = (await tree.git(['ls-files', '--', path])) !== '';
  if (!tracked) exclude(tree, path);
  if (text === undefined) return false;
  if (tracked) await tree.git(['update-index', '--skip-worktree', '--', path]);
  const file = join(tree.checkout.root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.landgate`, text, { mode: lstatSync(file, { throwIfNoEntry: false })?.mode, flag: 'wx' });
  renameSync(`${file}.landgate`, file);
  return tracked;
}
