import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { type Connection, connect, Unreachable } from '../protocol/client.js';
import { shipped } from '../protocol/home.js';
import { HUMAN } from '../protocol/ids.js';
import type { OperationGroup } from '../protocol/operations/operation.js';
import { operations } from '../protocol/operations/operations.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import { CheckoutTools } from './checkout-tools.js';
import { LongAnswers } from './long-answers.js';
import { type Grants, offer } from './offers.js';
import { operationTool } from './operation-tool.js';
import { listed, type Tool } from './tool.js';

function errorBody(error: unknown): object {
  if (error instanceof Refusal) return error.toJSON();
  const { message } = error as Error;
  if (error instanceof Unreachable) {
    const next = 'The call may have taken effect. Once the service is back, check before you repeat it.';
    return { code: error.code, message, next };
  }
  console.error(error);
  return { code: 'internal-error', message, next: 'Tell a person if the message does not show what to mend.' };
}

/** Claude Code keeps only the first 2,048 characters, so the way to the whole contract comes first. */
function instructions(instance: string, role: string, contract = ''): string {
  const whole = `If it is cut short, call list_roles with role "${role}" and read all of it before you act.`;
  return `You are ${instance} in Landgate, which guards this repository's protected branches. Your contract follows. ${whole}\n\n${contract}`;
}

/** An MCP server that acts as one agent, in the checkout that holds `folder`. */
export async function createMcpServer(connection: Connection, folder: string): Promise<McpServer> {
  const call = connect(connection);
  const caller = await call('whoami', {});
  if (caller.role === HUMAN) {
    throw new Refusal('invalid-token', `${caller.instance} is a person, and an agent must not act as a person.`, {
      next: "Use an agent's token.",
    });
  }
  const role = (await call('list_roles', { role: caller.role })).roles.find(({ name }) => name === caller.role);
  const checkoutTools = new CheckoutTools(call, connection, folder);
  const longAnswers = new LongAnswers();
  const declared = Object.entries(operations as OperationGroup).map(([name, operation]) => ({
    operation,
    tool: operationTool(call, name, operation),
  }));
  let grants: Grants = caller;
  const localTools = (): Tool[] => [...checkoutTools.offered(grants, role?.tools ?? []), longAnswers.readMore];

  const { version } = JSON.parse(readFileSync(shipped('package.json'), 'utf8'));
  const mcp = new McpServer(
    { name: 'landgate', version },
    { capabilities: { tools: {} }, instructions: instructions(caller.instance, caller.role, role?.contract) },
  );

  // The SDK's own handlers would answer bad input themselves, with no code and no next step.
  mcp.server.setRequestHandler(ListToolsRequestSchema, async () => {
    grants = await call('whoami', {});
    const offered = declared.flatMap(({ tool, operation }) => {
      const description = offer(tool.name, operation, grants);
      return description === undefined ? [] : [{ ...tool, description }];
    });
    return { tools: [...localTools(), ...offered].map(listed) };
  });

  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    try {
      // An operation that was not offered still goes to the service, which alone refuses it and records that.
      const tools = [...localTools(), ...declared.map(({ tool }) => tool)];
      const tool = tools.find(({ name }) => name === params.name) ?? notFound('tool', params.name, 'List your tools.');
      const answer = longAnswers.fit(await tool.run(params.arguments ?? {}, signal));
      return { content: [{ type: 'text', text: JSON.stringify(answer) }], structuredContent: answer };
    } catch (error) {
      signal.throwIfAborted();
      // Clients check structured content against the tool's output schema, which a refusal does not fit.
      const text = JSON.stringify(longAnswers.fit({ error: errorBody(error) }));
      return { isError: true, content: [{ type: 'text', text }] };
    }
  });
  return mcp;
}
