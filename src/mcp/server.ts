import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { type Call, type Connection, connect, Unreachable } from '../protocol/client.js';
import { shipped } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';
import { instructions } from './instructions.js';
import { askAgent } from './profile.js';
import { Toolbox, type ToolSet } from './toolbox.js';

/** What the system says when nothing listens at a port or a socket. */
const NOT_LISTENING = ['ECONNREFUSED', 'ENOENT'];

function errorBody(error: unknown): object {
  if (error instanceof Refusal) return error.toJSON();
  const { message, cause } = error as Error;
  if (error instanceof Unreachable) {
    const next = NOT_LISTENING.includes(Object(cause).code)
      ? 'The service is down. Ask a person to run landgate up, then call again: these tools need no restart.'
      : 'The call may have taken effect. Once the service is back, check before you repeat it.';
    return { code: error.code, message, next };
  }
  console.error(error);
  return { code: 'internal-error', message, next: 'Tell a person if the message does not show what to mend.' };
}

function unlessDown(error: unknown): undefined {
  if (!(error instanceof Unreachable)) throw error;
}

/**
 * An MCP server that acts as one agent, in the checkout that holds `folder`. It asks `locate` at each call, because a
 * service that starts again may have another address.
 */
export async function createMcpServer(locate: () => Connection, folder: string, set: ToolSet): Promise<McpServer> {
  const connection = { ...locate() };
  const call: Call = (operation, input, options) => connect(connection)(operation, input, options);
  const toolbox = new Toolbox(call, connection, folder, set);
  let agent = await askAgent(call).catch(unlessDown);
  toolbox.suit(agent);

  const { version } = JSON.parse(readFileSync(shipped('package.json'), 'utf8'));
  const mcp = new McpServer(
    { name: 'landgate', version },
    { capabilities: { tools: { listChanged: true } }, instructions: instructions(agent, set, folder) },
  );

  const learn = async (): Promise<void> => {
    agent = await askAgent(call);
    toolbox.suit(agent);
  };

  // The SDK's own handlers would answer bad input themselves, with no code and no next step.
  mcp.server.setRequestHandler(ListToolsRequestSchema, async () => {
    Object.assign(connection, locate());
    await learn().catch(unlessDown);
    return { tools: toolbox.list() };
  });

  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    try {
      Object.assign(connection, locate());
      if (!agent) {
        const guessed = toolbox.list();
        await learn();
        if (!isDeepStrictEqual(toolbox.list(), guessed)) await mcp.server.sendToolListChanged();
      }
      const answer = toolbox.present(await toolbox.run(params.name, params.arguments ?? {}, signal));
      return { content: [{ type: 'text', text: JSON.stringify(answer) }], structuredContent: answer };
    } catch (error) {
      signal.throwIfAborted();
      // Clients check structured content against the tool's output schema, which a refusal does not fit.
      const text = JSON.stringify(toolbox.present({ error: errorBody(error) }));
      return { isError: true, content: [{ type: 'text', text }] };
    }
  });
  return mcp;
}
