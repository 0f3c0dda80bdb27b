/** Where agents' clients keep the settings of one checkout, from its root. */
export const CLIENT_FILES = {
  claudeServers: '.mcp.json',
  claudeHooks: '.claude/settings.local.json',
  /** A plugin brings the server where the project tracks `.mcp.json`. */
  claudePlugin: '.claude/skills/landgate/.claude-plugin/plugin.json',
  claudePluginServers: '.claude/skills/landgate/.mcp.json',
  codexServers: '.codex/config.toml',
  codexHooks: '.codex/hooks.json',
} as const;

/** These name paths of one machine, so a commit leaves them out unless the project tracks them already. */
export const CLIENT_SETTINGS: string[] = Object.values(CLIENT_FILES);
