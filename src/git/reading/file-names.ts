import { isUtf8 } from 'node:buffer';
import { Refusal } from '../../protocol/refusal.js';

const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '"': '\\"', '\\': '\\\\' };

function gitQuoted(name: Buffer): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${name.toString('latin1').replace(/[^ -~]|["\\]/g, (byte) => ESCAPES[byte] ?? octal(byte))}"`;
}

export function isQuoted(path: string): boolean {
  return path.startsWith('"') && path.endsWith('"');
}

/** A name as it is, unless it is not UTF-8 or could be mistaken for such a one: then in git's quotes. */
export function shownPath(name: Buffer): string {
  const path = name.toString();
  return isUtf8(name) && !isQuoted(path) ? path : gitQuoted(name);
}

/** A name in a patch's header, where a newline in it could forge a line. */
export function headerPath(prefix: string, name: Buffer): string {
  const path = prefix + name.toString();
  return isUtf8(name) && !/[\p{Cc}"\\]/u.test(path) ? path : gitQuoted(Buffer.concat([Buffer.from(prefix), name]));
}

/** A caller's path as a tree spells it. The top folder is the empty path. */
export function treePath(path: string): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  if (path.startsWith('/') || parts.includes('..')) {
    throw new Refusal('invalid-request', `The path ${path} is absolute or holds "..".`, {
      next: 'Give the path from the top folder of the repository.',
    });
  }
  return parts.join('/');
}

/** Whether a name is one of the paths, or lies in a folder that is. */
export function isWithin(name: Buffer, paths: ReadonlySet<string>): boolean {
  for (let end = name.length; end > 0; end = name.lastIndexOf('/', end - 1)) {
    if (paths.has(shownPath(name.subarray(0, end)))) return true;
  }
  return paths.size === 0 || paths.has('');
}

/** No argument can carry a name that is not UTF-8, so a quoted one makes git look at the whole tree. */
export function pathspecs(paths: string[]): string[] {
  return paths.some((path) => path === '' || isQuoted(path)) ? [] : ['--', ...paths];
}
