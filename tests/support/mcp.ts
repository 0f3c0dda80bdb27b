import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { expect } from 'vitest';
import { BIN } from './cli.js';

/** The SDK's client on a real `landgate mcp`. */
export function startAgent({ cwd, env }: { cwd: string; env?: NodeJS.ProcessEnv }, ...flags: string[]) {
  const server = { command: process.execPath, args: [BIN, 'mcp', ...flags], cwd, env: env as Record<string, string> };
  return agentOn(new StdioClientTransport(server));
}

/** The client would compile the schema of every tool that is listed, and a test calls few of them. */
function compilingLate(): jsonSchemaValidator {
  const ajv = new AjvJsonSchemaValidator();
  return {
    getValidator<Answer>(schema: object) {
      let validate: ReturnType<typeof ajv.getValidator<Answer>> | undefined;
      return (answer: unknown) => (validate ??= ajv.getValidator<Answer>(schema))(answer);
    },
  };
}

/** Once the client has listed the tools, it checks answers against their schemas. */
export async function agentOn(transport: Transport) {
  const client = new Client({ name: 'scripted-agent', version: '1' }, { jsonSchemaValidator: compilingLate() });
  await client.connect(transport);
  const { tools } = await client.listTools();

  async function answer(name: string, input: Record<string, unknown>, isError: boolean) {
    const result = await client.callTool({ name, arguments: input });
    const [{ text }] = result.content as [{ text: string }];
    expect(result.isError ?? false, text).toBe(isError);
    expect(Buffer.byteLength(text), `the size of ${name}'s answer`).toBeLessThanOrEqual(8300);
    if (!isError) expect(result.structuredContent).toEqual(JSON.parse(text));
    return JSON.parse(text);
  }

  return {
    client,
    tools,
    toolNames: tools.map(({ name }) => name),
    use: (name: string, input = {}) => answer(name, input, false),
    refusal: async (name: string, input = {}) => (await answer(name, input, true)).error,
  };
}
