import { z } from 'zod';
import { code, codes, table } from './markdown.js';

type Json = z.core.JSONSchema.JSONSchema;

/** Shapes that are described once, under the heading given here, and linked from everywhere else. */
export type Headings = Map<unknown, string>;

const variants = (json: Json): Json[] => json.anyOf ?? json.oneOf ?? [json];

export const link = (heading: string): string => `[${heading}](#${heading.toLowerCase().replaceAll(' ', '-')})`;

function range({ minimum, maximum = Number.MAX_SAFE_INTEGER }: Json): string {
  return minimum !== undefined && maximum < Number.MAX_SAFE_INTEGER ? ` (${minimum} to ${maximum})` : '';
}

function typeOf(json: Json): string {
  if (json.title) return link(json.title);
  if (variants(json).length > 1) return [...new Set(variants(json).map(typeOf))].join(' or ');
  if (json.const !== undefined) return code(String(json.const));
  if (json.enum) return codes(json.enum.map(String));
  if (json.type === 'array') return `list of ${typeOf((json.items ?? {}) as Json)}`;
  if (typeof json.additionalProperties === 'object' && !json.properties) {
    return `map to ${typeOf(json.additionalProperties)}`;
  }
  return [json.type ?? 'any'].flat().join(' or ') + range(json);
}

/** The fields inside a value, with `[]` for the items of a list and `NAME` for the keys of a map. */
function rowsWithin(json: Json, path: string): string[][] {
  if (json.title) return [];
  if (variants(json).length > 1) return variants(json).flatMap((variant) => rowsWithin(variant, path));
  if (json.items) return rowsWithin(json.items as Json, `${path}[]`);
  if (!json.properties) return rowsOfMap(json, path);
  return Object.entries(json.properties as Record<string, Json>).flatMap(([name, field]) => {
    const fieldPath = path ? `${path}.${name}` : name;
    const absent = json.required?.includes(name) ? '' : ', optional';
    const fallback = field.default === undefined ? absent : `, default ${code(JSON.stringify(field.default))}`;
    return [[code(fieldPath), typeOf(field) + fallback, field.description ?? ''], ...rowsWithin(field, fieldPath)];
  });
}

function rowsOfMap({ additionalProperties }: Json, path: string): string[][] {
  return typeof additionalProperties === 'object' ? rowsWithin(additionalProperties, `${path}.NAME`) : [];
}

export function fieldTable(label: string, schema: z.ZodType, io: 'input' | 'output', headings: Headings): string {
  const json = z.toJSONSchema(schema, {
    io,
    override: ({ zodSchema, jsonSchema }) => {
      if (headings.has(zodSchema)) jsonSchema.title = headings.get(zodSchema);
    },
  });
  const rows = rowsWithin({ ...json, title: undefined }, '');
  const distinct = rows.filter(([field], index) => rows.findIndex(([other]) => other === field) === index);
  return distinct.length > 0 ? table([label, 'Type', 'Notes'], distinct) : `${label}: none.`;
}
