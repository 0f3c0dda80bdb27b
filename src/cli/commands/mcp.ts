import type { Command } from 'commander';
import { findCaller } from '../../client/caller.js';
import { command } from '../command.js';

async function serveTools(): Promise<void> {
  const connection = findCaller({ agentsOnly: true });
  const [{ createMcpServer }, { StdioServerTransport }] = await Promise.all([
    import('../../mcp/server.js'),
    import('@modelcontextprotocol/sdk/server/stdio.js'),
  ]);
  const server = await createMcpServer(connection, process.cwd());
  await server.connect(new StdioServerTransport());
}

export function register(program: Command): void {
  command(program, 'mcp', "Serve an agent's tools over MCP, on standard input and output", 'mcp').action(serveTools);
}
