import { existsSync, lstatSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shipped } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';
import { selfAndParents } from './checkout-identity.js';
import { CLIENT_FILES, CLIENT_SETTINGS } from './client-files.js';
import { exclude } from './git-excludes.js';
import { formatOf, type Table } from './settings-edits.js';
import { applyEdits, dropRecord, type Edit, readRecord, readText, replaceText, undone } from './settings-record.js';
import type { WorkTree } from './work-tree.js';

export type AgentClient = 'claude' | 'codex';

interface SettingsPlan {
  files: Record<string, Edit>;
  warnings: string[];
}

/** Both clients end a hook after ten minutes unless told otherwise, and a review can take a day. */
const STOP_HOOK_SECONDS = 86_400;

function landgateCommand(): [string, ...string[]] {
  // npx and npm scripts put folders on the PATH that the agent's client will not have.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return folders.some((folder) => existsSync(join(folder, 'landgate')))
    ? ['landgate']
    : [process.execPath, shipped('bin', 'landgate.js')];
}

const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** What each of a client's files must hold. */
function additionsFor(client: AgentClient, root: string, tracked: string[]): Record<string, Table> {
  const words = landgateCommand();
  const [command, ...script] = words;
  const server = { command, args: [...script, 'mcp', '--tools', 'core'] };
  const landgate = words.map(quoted).join(' ');
  // Claude Code runs the main checkout's hooks in every worktree, and there too, where a person must not be held.
  const ifAttached = 'test -f "$(git rev-parse --git-dir)/landgate-worktree" || exit 0';
  const wait = `${ifAttached}; ! ${landgate} pending --wait | grep . >&2 || exit 2`;
  const Stop = [{ hooks: [{ type: 'command', command: wait, timeout: STOP_HOOK_SECONDS }] }];
  if (client === 'codex') {
    const table = { ...server, cwd: root, default_tools_approval_mode: 'approve' };
    return {
      [CLIENT_FILES.codexServers]: { mcp_servers: { landgate: table } },
      [CLIENT_FILES.codexHooks]: { hooks: { Stop } },
    };
  }
  const adopt = (event: string, matcher?: string): Table[] => [
    { ...(matcher && { matcher }), hooks: [{ type: 'command', command: `${landgate} attach --claude-hook ${event}` }] },
  ];
  const servers = { mcpServers: { landgate: server } };
  return {
    ...(tracked.includes(CLIENT_FILES.claudeServers)
      ? { [CLIENT_FILES.claudePlugin]: { name: 'landgate' }, [CLIENT_FILES.claudePluginServers]: servers }
      : { [CLIENT_FILES.claudeServers]: servers }),
    [CLIENT_FILES.claudeHooks]: {
      enabledMcpjsonServers: ['landgate'],
      permissions: { allow: ['mcp__landgate', 'mcp__plugin_landgate_landgate'] },
      hooks: {
        Stop,
        SessionStart: adopt('SessionStart'),
        SubagentStart: adopt('SubagentStart'),
        PostToolUse: adopt('PostToolUse', 'EnterWorktree'),
      },
    },
  };
}

function trackedSettings(tree: WorkTree): Promise<string[]> {
  return tree.fields(['ls-files', '-z', '--', ...CLIENT_SETTINGS]);
}

function isBehindLink(root: string, path: string): boolean {
  return selfAndParents(join(root, path))
    .filter((entry) => entry.length > root.length)
    .some((entry) => lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink());
}

/** Works out the checkout's settings, writing nothing. A file that the project tracks is never edited. */
export async function planSettings(tree: WorkTree, clients: AgentClient[], only?: string): Promise<SettingsPlan> {
  const { root } = tree.checkout;
  const tracked = await trackedSettings(tree);
  const record = readRecord(tree.checkout);
  const plan: SettingsPlan = { files: {}, warnings: [] };
  for (const [path, additions] of clients.flatMap((client) => Object.entries(additionsFor(client, root, tracked)))) {
    if (only && path !== only) continue;
    const file = join(root, path);
    try {
      if (isBehindLink(root, path)) throw new Error('it is behind a symbolic link, so other checkouts may share it.');
      const text = readText(file);
      if (path === CLIENT_FILES.claudePlugin || path === CLIENT_FILES.claudePluginServers) {
        const shared = formatOf(path).parse(readText(join(root, CLIENT_FILES.claudeServers)) ?? '');
        if (Object(shared.mcpServers).landgate) continue;
      }
      if (tracked.includes(path)) {
        if (!text?.includes('landgate'))
          plan.warnings.push(`${path} is tracked, so Landgate is not added to it. Add it by hand: see docs/agents.md.`);
        continue;
      }
      const before = undone(path, text, record?.files[path]);
      plan.files[path] = { before, after: formatOf(path).add(before ?? '', additions) };
    } catch (error) {
      throw new Refusal('invalid-request', `Landgate cannot be added to ${file}: ${(error as Error).message}`, {
        next: 'Mend that file, or attach with --client none and add the command `landgate mcp --tools core` by hand.',
      });
    }
  }
  return plan;
}

/** Writes the settings and keeps them out of commits. */
export function writeSettings({ checkout }: WorkTree, { files }: SettingsPlan, { forOthers = false } = {}): void {
  for (const path of Object.keys(files)) exclude(checkout, path);
  applyEdits(checkout, files, forOthers);
}

/** Takes out what `writeSettings` added, and keeps the user's later edits. Returns warnings. */
export async function removeSettings(tree: WorkTree): Promise<string[]> {
  const { root } = tree.checkout;
  const tracked = await trackedSettings(tree);
  const warnings: string[] = [];
  for (const [path, edit] of Object.entries(readRecord(tree.checkout)?.files ?? {})) {
    if (tracked.includes(path) || isBehindLink(root, path)) continue;
    const file = join(root, path);
    const text = readText(file);
    try {
      const rest = undone(path, text, edit);
      if (rest !== text) replaceText(file, rest);
    } catch (error) {
      warnings.push(`Take Landgate out of ${file} by hand: ${(error as Error).message}`);
    }
  }
  dropRecord(tree.checkout);
  return warnings;
}
