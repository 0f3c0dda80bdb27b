import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { onTestFinished } from 'vitest';
import { createMcpServer } from '../../src/mcp/server.js';
import type { ToolSet } from '../../src/mcp/toolbox.js';
import { agentOn } from '../support/mcp.js';
import type { Team } from '../support/team.js';

/** An agent on an MCP server in this process, which spares a test the start of Node. */
export async function agentOf(team: Team, instance: string, set: ToolSet = 'core', folder = team.root) {
  const connection = { url: team.url, token: await team.tokenOf(instance) };
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = await createMcpServer(() => connection, folder, set);
  await server.connect(far);
  onTestFinished(() => server.close());
  return agentOn(near);
}
