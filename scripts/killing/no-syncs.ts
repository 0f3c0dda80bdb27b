import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const UNSYNCED = ['service', 'git', 'all'] as const;
export type Unsynced = (typeof UNSYNCED)[number];

const LIBRARY = 'libeatmydata.so';

/** The variables under which the service's own syncs do nothing, or those of its gits, or both. */
export function withoutSyncs(folder: string, whose: Unsynced): NodeJS.ProcessEnv {
  // The loader only warns of a library that it cannot find.
  const loaded = execFileSync('cat', ['/proc/self/maps'], { env: { ...process.env, LD_PRELOAD: LIBRARY } });
  if (!loaded.includes(LIBRARY)) throw new Error(`${LIBRARY} is missing. Debian has it in libeatmydata1.`);

  // The service gives git no variable of its own but PATH.
  const programs = join(folder, 'unsynced');
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  mkdirSync(programs);
  writeFileSync(join(programs, 'git'), `#!/bin/sh\nLD_PRELOAD=${LIBRARY} exec '${git}' "$@"\n`, { mode: 0o755 });
  return {
    ...(whose !== 'git' && { LD_PRELOAD: LIBRARY }),
    ...(whose !== 'service' && { PATH: programs + delimiter + process.env.PATH }),
  };
}
