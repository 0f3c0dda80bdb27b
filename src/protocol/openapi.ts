import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { EVENTS } from './events/events.js';
import type { EventKind } from './events/event-kind.js';
import { shipped } from './home.js';
import type { Operation } from './operations/operation.js';
import { operations } from './operations/operations.js';
import { trailEvent } from './operations/trail.js';
import { REFUSAL_CODES } from './refusal-codes.js';

const failure = (code: z.ZodType<string>, more = {}): z.ZodObject =>
  z.object({ error: z.object({ code, message: z.string(), ...more }) });

/** A later version may add fields to an answer, so its schema leaves them open. */
function schemaOf(schema: z.ZodType, io: 'input' | 'output'): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    override: ({ jsonSchema }) => {
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return rest;
}

function json(schema: z.ZodType, io: 'input' | 'output'): object {
  return { content: { 'application/json': { schema: schemaOf(schema, io) } } };
}

function describeOperation(name: string, { description, access, input, output }: Operation): object {
  return {
    operationId: name,
    description,
    'x-access': access,
    parameters: [{ $ref: '#/components/parameters/IdempotencyKey' }],
    requestBody: { required: !input.safeParse({}).success, ...json(input, 'input') },
    responses: {
      200: { description: 'Done', ...json(output, 'output') },
      '4XX': { $ref: '#/components/responses/Refusal' },
      '5XX': { $ref: '#/components/responses/Failure' },
    },
  };
}

function describeEvents(): object {
  const kinds = Object.entries<EventKind>(EVENTS).map(([name, { meaning, body }]) =>
    schemaOf(trailEvent.extend({ kind: z.literal(name), body }).describe(meaning), 'output'),
  );
  return { description: 'An event that read_trail gives. A later version may add kinds', oneOf: kinds };
}

function describeComponents(): object {
  const refusal = failure(z.enum(Object.keys(REFUSAL_CODES)), { next: z.string().describe('What to do now') });
  return {
    schemas: { Event: describeEvents() },
    securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'From `landgate token create`' } },
    parameters: {
      IdempotencyKey: {
        name: 'Idempotency-Key',
        in: 'header',
        description: 'A repeat with the same key returns the first answer',
        schema: { type: 'string' },
      },
    },
    responses: {
      Refusal: { description: 'Refused. Further fields depend on the code', ...json(refusal, 'output') },
      Failure: { description: 'The service failed, or stopped during a wait', ...json(failure(z.string()), 'output') },
    },
  };
}

let described: object | undefined;

/** The OpenAPI 3.1 document of every operation. */
export function describeApi(): object {
  if (described) return described;
  const { version, description } = JSON.parse(readFileSync(shipped('package.json'), 'utf8'));
  const paths = Object.entries(operations).map(([name, one]) => [
    `/v1/${name}`,
    { post: describeOperation(name, one) },
  ]);
  described = {
    openapi: '3.1.0',
    info: { title: 'Landgate', version, description },
    servers: [{ url: '/' }],
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: describeComponents(),
  };
  return described;
}
