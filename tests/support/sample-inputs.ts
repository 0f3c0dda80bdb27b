import { z } from 'zod';
import type { Operation } from '../../src/protocol/operations/operation.js';

type Schema = z.core.JSONSchema.JSONSchema;
export type Input = Record<string, unknown>;

const TOMORROW = new Date(Date.now() + 86_400_000).toISOString();
const TEXTS = ['sample', 'a'.repeat(40), TOMORROW, TOMORROW.slice(0, 10), '/sample', 'refs/pull/1/head'];

function sampleOf(schema: Schema, texts: string[]): unknown {
  const [alternative] = schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];
  if (alternative) return sampleOf(alternative, texts);
  if (schema.const !== undefined || schema.enum) return schema.const ?? schema.enum?.[0];
  if (schema.type === 'boolean') return true;
  if (schema.type === 'integer' || schema.type === 'number') return Math.max(schema.minimum ?? 1, 1);
  if (schema.type === 'array')
    return Array.from({ length: schema.minItems ?? 1 }, () => sampleOf(schema.items as Schema, texts));
  if (schema.type !== 'object') return texts.find((text) => new RegExp(schema.pattern ?? '').test(text));
  const properties = schema.properties as Record<string, Schema>;
  return Object.fromEntries((schema.required ?? []).map((key) => [key, sampleOf(properties[key] ?? {}, texts)]));
}

function fieldsOf({ input }: Operation) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return Object.entries(properties as Record<string, Schema>)
    .filter(([key]) => !key.startsWith('wait'))
    .map(([key, schema]) => ({ key, schema, required: required.includes(key) }));
}

/**
 * Valid inputs, made from the operation's declaration alone: one with its required fields, and one for each further field.
 * A field takes its value from `known` by its name, or else the first of `ids` or of some plain texts that fits it.
 */
export function sampleInputs(operation: Operation, known: Input, ids: string[]): Input[] {
  const fields = fieldsOf(operation).map(({ key, schema, required }) => {
    const choices = [known[key], ...[...TEXTS, ...ids].map((text) => sampleOf(schema, [text, ...TEXTS, ...ids]))];
    const fits = (value: unknown) => value !== undefined && operation.input.shape[key].safeParse(value).success;
    return { key, required, value: choices.find(fits) };
  });
  const least = Object.fromEntries(fields.filter(({ required }) => required).map(({ key, value }) => [key, value]));
  const further = fields.filter(({ required, value }) => !required && value !== undefined);
  const inputs = [least, ...further.map(({ key, value }) => ({ ...least, [key]: value }))];
  return inputs.filter((input) => operation.input.safeParse(input).success);
}

/** The input with one field changed to one of the texts, for each field and each text that it takes, alone or in a list. */
export function withEachField(operation: Operation, input: Input, texts: string[]) {
  return fieldsOf(operation).flatMap(({ key, schema }) =>
    texts.flatMap((text) => {
      const changed = { ...input, [key]: schema.type === 'array' ? [text] : text };
      return operation.input.safeParse(changed).success ? { key, text, input: changed } : [];
    }),
  );
}
