import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathsIn, realPaths } from '../host-paths.js';

/** In a command's home. It follows mise's shims on the PATH. */
export const GUARDS = '.landgate/bin';

/** These have no shim while mise has installed no version at all of their tool. */
const TOOL_OF = new Map(
  Object.entries({
    node: 'node',
    npm: 'node',
    npx: 'node',
    python: 'python',
    python3: 'python',
    ruby: 'ruby',
    go: 'go',
    java: 'java',
  }),
);

/**
 * When the chosen version is not installed and cannot be looked up, a shim of mise runs the next program of its name
 * on the PATH. So each program in `later` that could stand in gets a script ahead of it, which first asks mise.
 */
export function miseGuards(mise: string, shims: string, later: string[]): Record<string, string> {
  const names = new Set([...TOOL_OF.keys(), ...pathsIn(shims).map((shim) => basename(shim))]);
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const program = later.map((folder) => join(folder, name)).find((path) => existsSync(path));
      return program && name !== 'mise' ? [[join(GUARDS, name), guard(mise, program, TOOL_OF.get(name) ?? '')]] : [];
    }),
  );
}

/** On the PATH, or else where its shims lead. */
export function findMise(path: string[], shims: string): string | undefined {
  const candidates = [...path.map((folder) => join(folder, 'mise')), ...pathsIn(shims).slice(0, 1)];
  return realPaths(candidates)[0];
}

/** The variable ends the loop that would start if mise ran this program while it reads its settings. */
function guard(mise: string, program: string, tool: string): string {
  return `#!/bin/sh
if [ -z "$LANDGATE_ASKS_MISE" ]; then
  missing=$(LANDGATE_ASKS_MISE=1 MISE_OFFLINE=1 ${quoted(mise)} ls --current --missing --no-header ${tool} </dev/null) || exit
  if [ -n "$missing" ]; then
    printf '%s is not run in place of a version that mise has not installed:\\n%s\\n' ${quoted(program)} "$missing" >&2
    echo 'Install that with mise, as the user who runs Landgate.' >&2
    exit 1
  fi
fi
exec ${quoted(program)} "$@"
`;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
