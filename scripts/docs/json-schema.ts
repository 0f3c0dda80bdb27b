import { z } from 'zod';

/** For editors. It describes what a user may write, so a field with a default is optional. */
export function jsonSchemaFile(title: string, schema: z.ZodType): string {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return `${JSON.stringify({ $schema, title, ...rest }, null, 2)}\n`;
}
