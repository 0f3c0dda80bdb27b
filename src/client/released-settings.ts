import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CLIENT_FILES } from './client-files.js';
import { formatOf, type Table } from './settings-edits.js';
import { readText, replaceText } from './settings-record.js';
import type { WorkTree } from './work-tree.js';

/** The text without the server that ends in a plain `mcp`, or undefined if it names no such server. */
function withoutServer(path: string, text: string): string | undefined {
  const settings = formatOf(path).parse(text);
  const { landgate, ...others } = Object(settings.mcpServers ?? settings.mcp_servers) as Table;
  if (Object(landgate).args?.at(-1) !== 'mcp' || Object(landgate).env) return undefined;
  if (path === CLIENT_FILES.codexServers)
    return text.replace(/\n?\[mcp_servers\.landgate\]\n(?:(?:command|args|cwd) = .*\n)+/, '');
  const rest = { ...settings, mcpServers: Object.keys(others).length > 0 ? others : undefined };
  return JSON.stringify(rest) === '{}' ? '' : `${JSON.stringify(rest, null, 2)}\n`;
}

/**
 * For a checkout that was attached with no record of its settings. Its server is taken out, and a tracked file loses its
 * skip-worktree bit, with which git refuses every merge that changes the file.
 */
export async function removeUnrecordedServers(tree: WorkTree): Promise<void> {
  for (const path of [CLIENT_FILES.claudeServers, CLIENT_FILES.codexServers]) {
    const file = join(tree.checkout.root, path);
    if (!existsSync(file)) continue;
    const state = (await tree.git(['ls-files', '-t', '--', path])).charAt(0);
    if (state !== '' && state !== 'S') continue;
    const rest = withoutServer(path, readText(file) ?? '');
    if (rest === undefined) continue;
    if (state === '') {
      replaceText(file, rest || null);
      continue;
    }
    await tree.git(['update-index', '--no-skip-worktree', '--', path]);
    const content = (text: string): unknown => ({ mcpServers: {}, ...formatOf(path).parse(text) });
    const staged = await tree.git(['cat-file', 'blob', `:${path}`]);
    if (withoutServer(path, staged) !== undefined) continue;
    if (isDeepStrictEqual(content(staged), content(rest))) {
      rmSync(file);
      await tree.git(['checkout-index', '--index', '--', path]);
    } else replaceText(file, rest);
  }
}
