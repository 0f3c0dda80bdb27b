import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';

const TEXTS: Record<string, string> = { uri: 'https://example.com/', 'date-time': '2020-01-01T00:00:00Z' };

/** The schema with no references, and with OpenAPI's `nullable` in the words of JSON Schema. */
function inline(description: any, node: any): any {
  if (Array.isArray(node)) return node.map((item) => inline(description, item));
  if (!node || typeof node !== 'object') return node;
  if (node.$ref)
    return inline(
      description,
      node.$ref
        .split('/')
        .slice(1)
        .reduce((at: any, key: string) => at[key], description),
    );
  const { nullable, example: _example, examples: _examples, ...rest } = node;
  const whole = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, inline(description, value)]));
  return nullable === true ? { anyOf: [whole, { type: 'null' }] } : whole;
}

/** What is given, with a plain value for each further field that the schema requires. */
function filled(schema: any, given: any): any {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices)
    return given === null
      ? null
      : filled(
          choices.find(
            (one: any) =>
              one.properties?.type?.enum?.includes(given?.type) ||
              one.allOf?.[0].properties?.type?.enum?.includes(given?.type),
          ) ?? choices[0],
          given,
        );
  if (schema.allOf) return Object.assign({}, ...schema.allOf.map((part: any) => filled(part, given)));
  if (schema.type === 'array') return (given ?? []).map((item: unknown) => filled(schema.items, item));
  if (schema.properties) {
    const fields = given ?? {};
    const keys = [...new Set([...(schema.required ?? []), ...Object.keys(fields)])];
    return Object.fromEntries(keys.map((key) => [key, filled(schema.properties[key] ?? {}, fields[key])]));
  }
  const plain: Record<string, unknown> = {
    string: TEXTS[schema.format] ?? 'text',
    integer: 1,
    number: 1,
    boolean: false,
  };
  return given !== undefined ? given : (schema.enum?.[0] ?? plain[schema.type] ?? {});
}

/** Gives, for a route of the description such as `GET /repos/{owner}/{repo}`, the checks of its requests and answers. */
export function describeRoutes(routes: string[]) {
  const file = process.env.GITHUB_DESCRIPTION;
  if (!file) throw new Error("Set GITHUB_DESCRIPTION to GitHub's OpenAPI description, as .ci/run does.");
  const description = JSON.parse(readFileSync(file, 'utf8'));
  const ajv = new Ajv({ strict: false, logger: false, validateSchema: false, code: { optimize: false } });
  formats.default(ajv);
  const check = (what: string, schema: object, value: unknown) => {
    if (!ajv.validate(schema, value)) throw new Error(`${what}: ${ajv.errorsText()}`);
  };
  return routes.map((route) => {
    const [method = '', path = ''] = route.split(' ');
    const operation = inline(description, description.paths[path][method.toLowerCase()]);
    const parameters: any[] = operation.parameters ?? [];
    const pattern = new RegExp(`^${method} ${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    return {
      route,
      match: (line: string) => pattern.exec(line)?.groups,
      checkRequest(inPath: Record<string, string>, query: URLSearchParams, body: Record<string, unknown> | undefined) {
        for (const [place, values] of [
          ['path', Object.entries(inPath)],
          ['query', [...query]],
        ] as const) {
          for (const [name, text] of values) {
            const { schema } = parameters.find((one) => one.in === place && one.name === name) ?? {};
            if (!schema) throw new Error(`${route} has no parameter ${name}`);
            check(`${route}: ${name}`, schema, schema.type === 'integer' ? Number(text) : text);
          }
        }
        const schema = operation.requestBody?.content['application/json'].schema;
        const stray = Object.keys(body ?? {}).find((key) => !schema?.properties[key]);
        if (stray) throw new Error(`${route} has no field ${stray}`);
        if (schema) check(route, schema, body);
      },
      answer(status: number, given: unknown) {
        const { schema } = operation.responses[status].content['application/json'];
        const whole = filled(schema, given);
        check(`the answer to ${route}`, schema, whole);
        return whole;
      },
    };
  });
}
