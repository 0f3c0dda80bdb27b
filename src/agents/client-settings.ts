import { stringify as stringifyToml } from 'smol-toml';
import type { AgentJob } from './agent-job.js';

interface McpServer {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Claude Code's names for the tools that a role file can give. */
const CLAUDE_TOOLS = {
  read: ['Read'],
  grep: ['Grep'],
  find: ['Glob'],
  write: ['Write'],
  edit: ['Edit', 'NotebookEdit'],
  bash: ['Bash'],
  web: ['WebFetch', 'WebSearch'],
};

function forClaude({ instance, run }: AgentJob): string {
  const given: string[] = instance.role.tools;
  const named = (wanted: boolean): string[] =>
    Object.entries(CLAUDE_TOOLS).flatMap(([tool, names]) => (given.includes(tool) === wanted ? names : []));
  const permissions = { defaultMode: 'dontAsk', allow: ['mcp__landgate', ...named(true)], deny: named(false) };
  return JSON.stringify({ ...(run.model && { model: run.model }), permissions });
}

function forCodex({ instance: { role }, run }: AgentJob, server: McpServer): string {
  return stringifyToml({
    ...(run.model && { model: run.model }),
    developer_instructions: role.contract,
    approval_policy: 'never',
    // A reviewer's workspace may hold a candidate, whose AGENTS.md must not instruct it.
    ...(!role.tools.includes('write') && { project_doc_max_bytes: 0 }),
    ...(!role.tools.includes('web') && { web_search: 'disabled' }),
    features: { shell_tool: role.tools.includes('bash') },
    mcp_servers: {
      // With nobody to ask, Codex would cancel each call of a tool that is marked destructive.
      landgate: { ...server, required: true, startup_timeout_sec: 60, default_tools_approval_mode: 'approve' },
    },
  });
}

/** The user settings of agents' clients, by their paths in a run's home: its model, and the tools of its role. */
export function clientSettings(job: AgentJob, server: McpServer): Record<string, string> {
  return { '.claude/settings.json': forClaude(job), '.codex/config.toml': forCodex(job, server) };
}
