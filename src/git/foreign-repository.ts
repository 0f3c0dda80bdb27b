import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { unescape } from 'node:querystring';

/**
 * Git opens another user's repository only if safe.directory allows it, and passes no `-c` to the far side of a local
 * transport. So the far side's own command has the setting. That program opens the one path that it is given and looks
 * for no other, so `*` trusts that path alone, however git spells it. The rest keeps the owner from having the service
 * run a program.
 */
const FAR_SIDE = [
  "git -c 'safe.directory=*'",
  'core.hooksPath=/dev/null',
  'core.alternateRefsCommand=true',
  'core.fsmonitor=false',
  'receive.autogc=false',
  'receive.denyCurrentBranch=refuse',
].join(' -c ');

const FAR_PROGRAMS: Record<string, string> = {
  clone: 'upload-pack',
  fetch: 'upload-pack',
  'ls-remote': 'upload-pack',
  push: 'receive-pack',
};

/** The folders that git tries for a URL on this machine, in its order. */
function foldersOf(url: string): string[] {
  const path = url.startsWith('file://') ? unescape(url.replace(/^file:\/\/[^/]*/, '')) : url;
  return isAbsolute(path) ? ['/.git', '', '.git/.git', '.git'].map((ending) => path.replace(/\/+$/, '') + ending) : [];
}

/** The arguments of a command that reaches `url`, which a person has named, such that another Unix user may own it. */
export function trusting(url: string, [command = '', ...rest]: string[]): string[] {
  const program = FAR_PROGRAMS[command];
  const foreign = foldersOf(url).some((folder) => existsSync(folder) && statSync(folder).uid !== process.geteuid?.());
  return [command, ...(program && foreign ? [`--${program}=${FAR_SIDE} ${program}`] : []), ...rest];
}

function isDenied(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES';
  }
}

/** Why a command failed, if that is the modes of local files. Git says of such a folder that it is no repository. */
export function accessProblem(url: string, [command]: string[]): string | undefined {
  const gitDir = foldersOf(url).find((folder) => existsSync(folder) || isDenied(folder, constants.F_OK));
  if (!gitDir) return undefined;
  const denied = (names: string[], mode: number): string | undefined =>
    names.map((name) => join(gitDir, name)).find((path) => isDenied(path, mode));
  const unread = denied(['HEAD', 'objects', 'refs'], constants.R_OK);
  let path = unread ?? (command === 'push' ? denied(['objects', 'refs/heads'], constants.W_OK) : undefined);
  if (!path) return undefined;
  while (!existsSync(path)) path = dirname(path);
  const cure = unread
    ? 'Let that user read it.'
    : 'Share the repository with a group of both users: git init --shared=group';
  return `The service runs as Unix user ${process.geteuid?.()}, who may not ${unread ? 'read' : 'write'} ${path}, which user ${statSync(path).uid} owns. ${cure}`;
}
