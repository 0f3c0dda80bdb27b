import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';

export type Fields = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  readOnly: boolean;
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

export function listed({ name, description, readOnly, input, output }: Tool): ListedTool {
  return {
    name,
    description,
    inputSchema: jsonSchema(input),
    outputSchema: jsonSchema(output.safeExtend({ more })),
    annotations: { readOnlyHint: readOnly, openWorldHint: false },
  };
}
