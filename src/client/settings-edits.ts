import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';

export type Table = Record<string, unknown>;

/** How to add Landgate's settings to the text of a user's file, and take them out of it again. */
interface Format {
  parse(text: string): Table;
  add(text: string, additions: Table): string;
  /** Takes out of `text` what `after` has and `before` lacks. */
  remove(text: string, before: string, after: string): string;
}

/** An entry of this name is one thing: a user's own stays as it is, and so does one that they have edited. */
const SERVER = 'landgate';

function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const has = (list: unknown, item: unknown): boolean =>
  Array.isArray(list) && list.some((other) => isDeepStrictEqual(other, item));

function merged(value: unknown, addition: unknown, key: string): unknown {
  if (value === undefined) return addition;
  if (key === SERVER || typeof addition !== 'object') return value;
  if (Array.isArray(addition)) {
    if (!Array.isArray(value)) throw new Error(`${key} is not a list.`);
    return [...value, ...addition.filter((item) => !has(value, item))];
  }
  if (!isTable(value)) throw new Error(`${key} is not an object.`);
  const added = Object.entries(addition as Table).map(([name, item]) => [name, merged(value[name], item, name)]);
  return { ...value, ...Object.fromEntries(added) };
}

function without(value: unknown, before: unknown, after: unknown, key = ''): unknown {
  if (after === undefined) return value;
  if (isDeepStrictEqual(value, after)) return before;
  let rest: object;
  if (Array.isArray(value)) rest = value.filter((item) => has(before, item) || !has(after, item));
  else if (isTable(value) && isTable(after) && key !== SERVER) {
    const kept = Object.entries(value).map(([name, item]) => [
      name,
      without(item, Object(before)[name], after[name], name),
    ]);
    rest = Object.fromEntries(kept.filter(([, item]) => item !== undefined));
  } else return value;
  return before === undefined && Object.keys(rest).length === 0 ? undefined : rest;
}

function parseJson(text: string): Table {
  const value: unknown = JSON.parse(text.trim() || '{}');
  if (!isTable(value)) throw new Error('It is not a JSON object.');
  return value;
}

/** `value` in the indentation of `text`, or `text` itself if it says the same. */
function rewritten(text: string, value: unknown): string {
  if (isDeepStrictEqual(parseJson(text), value)) return text;
  return `${JSON.stringify(value, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
}

const JSON_FORMAT: Format = {
  parse: parseJson,
  add: (text, additions) => rewritten(text, merged(parseJson(text), additions, '')),
  remove: (text, before, after) => rewritten(text, without(parseJson(text), parseJson(before), parseJson(after))),
};

const codexServer = (text: string): unknown => Object(parseToml(text.trim()).mcp_servers)[SERVER];

/** The server's table is appended, which keeps the file's comments and layout. */
const TOML_FORMAT: Format = {
  parse: (text) => parseToml(text.trim()),
  add(text, additions) {
    if (codexServer(text)) return text;
    const added = `${text}${text && (text.endsWith('\n') ? '\n' : '\n\n')}${stringifyToml(additions).trim()}\n`;
    // A file that gives mcp_servers as an inline table cannot be added to.
    codexServer(added);
    return added;
  },
  remove(text, before, after) {
    if (!isDeepStrictEqual(codexServer(text), codexServer(after))) return text;
    return text.replace(after.slice(before.length).replace(before.endsWith('\n') ? '' : /^\n/, ''), '');
  },
};

export function formatOf(path: string): Format {
  return path.endsWith('.toml') ? TOML_FORMAT : JSON_FORMAT;
}
