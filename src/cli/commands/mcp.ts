import { type Command, Option } from 'commander';
import { findCaller } from '../../client/caller.js';
import { command } from '../command.js';

async function serveTools({ tools }: { tools: 'all' | 'core' }): Promise<void> {
  const [{ createMcpServer }, { StdioServerTransport }] = await Promise.all([
    import('../../mcp/server.js'),
    import('@modelcontextprotocol/sdk/server/stdio.js'),
  ]);
  const folder = process.cwd();
  // Claude Code starts its servers beside the hook that attaches a new worktree, and not after it.
  const { adoptClaudeWorktree } = await import('../../client/claude-worktrees.js');
  await adoptClaudeWorktree(folder).catch((error: Error) => console.error(error.message));
  const server = await createMcpServer(() => findCaller({ folder, agentsOnly: true }), folder, tools);
  await server.connect(new StdioServerTransport());
}

export function register(program: Command): void {
  command(program, 'mcp', "Serve an agent's tools over MCP, on standard input and output", 'mcp --tools core')
    .addOption(
      new Option('--tools <set>', 'list all tools, or only those that the role needs day to day')
        .choices(['all', 'core'])
        .default('all'),
    )
    .action(serveTools);
}
