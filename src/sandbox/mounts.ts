import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { configFolder, defaultHome, type Home, workspacesFolder } from '../protocol/home.js';
import { isWithin, outermost, realPaths } from './host-paths.js';
import { systemFolders } from './system-folders.js';

export interface Bind {
  from: string;
  to: string;
  writable?: boolean;
}

/** What a sandboxed command sees, besides the system's folders. */
export interface Sandbox {
  /** Host paths that it may read, each in its usual place. Those that do not exist are left out. */
  reads: string[];
  /** Host paths that it must not see, even where they lie in one of `reads`. */
  hides: string[];
  /** Given whatever `hides` says. No `to` may lie in a writable bind, where a command could put a link in its way. */
  binds: Bind[];
  /** A host folder to serve as `/tmp`, which is otherwise empty and in memory. */
  tmp?: string;
  network: boolean;
}

/** The places where Landgate keeps repositories, tokens and the saved login. */
export function landgateFolders(home: Home): string[] {
  return [home.root, defaultHome(), workspacesFolder(), configFolder()];
}

/** Bubblewrap's arguments for the sandbox's files. It applies them in order. */
export function mountArguments(sandbox: Sandbox): string[] {
  const hidden = outermost(realPaths(sandbox.hides));
  const wanted = [...systemFolders(), ...sandbox.reads].map((path) => resolve(path)).filter((path) => existsSync(path));
  const reads = outermost(wanted)
    .map((to) => ({ from: realpathSync.native(to), to }))
    .filter(({ from }) => !hidden.some((path) => isWithin(from, path)));

  // Bubblewrap follows links as it makes mount points, so none may be made in a folder that a command has written.
  const mountsInTmp = [...reads, ...sandbox.binds].some(({ to }) => isWithin(to, '/tmp'));
  return [
    sandbox.tmp && !mountsInTmp ? ['--bind', sandbox.tmp, '/tmp'] : ['--tmpfs', '/tmp'],
    ['--tmpfs', '/var/tmp'],
    ...reads.map((read) => readArguments(read, hidden)),
    ...sandbox.binds.map(({ from, to, writable }) => [writable ? '--bind' : '--ro-bind', from, to]),
    ['--proc', '/proc', '--dev', '/dev', '--remount-ro', '/'],
  ].flat();
}

function readArguments({ from, to }: Bind, hidden: string[]): string[] {
  // A link costs far less than a mount, and /usr is always there.
  if (isWithin(from, '/usr') && lstatSync(to).isSymbolicLink()) return ['--symlink', from, to];
  const covers = hidden
    .filter((path) => isWithin(path, from))
    .flatMap((path) => {
      const place = join(to, relative(from, path));
      return statSync(path).isDirectory() ? ['--tmpfs', place] : ['--ro-bind', '/dev/null', place];
    });
  return ['--ro-bind', from, to, ...covers];
}
