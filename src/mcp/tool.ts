import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';

export type Fields = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  readOnly: boolean;
  /** It can lose work, or end something that cannot be taken up again. Any tool that takes `force` can. */
  destructive?: boolean;
  input: z.ZodObject;
  output: z.ZodObject;
  run(input: Fields, signal: AbortSignal): Promise<object>;
}

/**
 * Outputs are described as inputs too, which allows the further fields that a newer service may send. What says nothing
 * to a model is left out, since every tool's schema takes room in its context.
 */
function jsonSchema(schema: z.ZodObject): ListedTool['inputSchema'] {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema: part }) => {
      if (part.minimum === Number.MIN_SAFE_INTEGER) delete part.minimum;
      if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    },
  });
  return described as ListedTool['inputSchema'];
}

const more = z.string().optional().describe('Present when this answer was shortened: pass it to read_more as cursor');

/** Codex asks before each call of a tool that is not marked as either read-only or not destructive. */
function annotations({ readOnly, destructive, input }: Tool): ListedTool['annotations'] {
  const writes = { destructiveHint: destructive === true || 'force' in input.shape };
  return { readOnlyHint: readOnly, ...(!readOnly && writes), openWorldHint: false };
}

/** Without the schema of its output, which is most of a tool's size, and which the answer itself makes plain. */
export function listedBriefly(tool: Tool): ListedTool {
  const { name, description, input } = tool;
  return { name, description, inputSchema: jsonSchema(input), annotations: annotations(tool) };
}

export function listed(tool: Tool): ListedTool {
  return { ...listedBriefly(tool), outputSchema: jsonSchema(tool.output.safeExtend({ more })) };
}
