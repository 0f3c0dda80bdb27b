import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

/** The SDK's client on the server that the run's MCP settings name. Like Codex, it passes on little of its environment. */
export async function startTools() {
  const client = new Client({ name: 'scripted-agent', version: '1' });
  const { mcpServers } = JSON.parse(readFileSync(process.env.LANDGATE_MCP_CONFIG, 'utf8'));
  await client.connect(new StdioClientTransport(mcpServers.landgate));
  const names = (await client.listTools()).tools.map(({ name }) => name);

  async function use(name, input = {}) {
    const call = names.includes(name) ? { name, arguments: input } : { name: 'more_tools', arguments: { name, input } };
    const { isError, content, structuredContent } = await client.callTool(call);
    if (isError) throw Object.assign(new Error(content[0].text), JSON.parse(content[0].text).error);
    return structuredContent;
  }

  return { names, use, close: () => client.close() };
}
