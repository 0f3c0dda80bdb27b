import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { recordRefusal, UNKNOWN_CALLER } from '../../broker/store/refusal-record.js';
import { appendEvent } from '../../broker/store/trail.js';
import { shipped } from '../../protocol/home.js';
import { SERVICE } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { BareRepository } from './bare-repository.js';

const HOOKS = new Map(
  readdirSync(shipped('hooks')).map((name) => [name, readFileSync(shipped('hooks', name), 'utf8')]),
);
const RECORDED_DIRECT_PUSHES = 100;

/** What `doctor` pushes to. It is of no importance, so that broken hooks do no harm. */
export const PROBE_REF = 'refs/doctor/probe';

export function hooksFolder(gitDir: string): string {
  return join(gitDir, 'hooks');
}

function isIntact(file: string, text: string): boolean {
  const found = statSync(file, { throwIfNoEntry: false });
  return !!found?.isFile() && (found.mode & 0o500) === 0o500 && readFileSync(file, 'utf8') === text;
}

/** Git silently skips a hook that is missing or cannot be run. Returns the names of those that had to be written. */
export function installHooks(gitDir: string): string[] {
  const folder = hooksFolder(gitDir);
  const broken = [...HOOKS].filter(([name, text]) => !isIntact(join(folder, name), text));
  if (!existsSync(folder)) mkdirSync(folder);
  for (const [name, text] of broken) {
    rmSync(join(folder, `${name}.new`), { force: true });
    writeFileSync(join(folder, `${name}.new`), text, { mode: 0o700 });
    if (statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
      rmSync(join(folder, name), { recursive: true });
    renameSync(join(folder, `${name}.new`), join(folder, name));
  }
  return broken.map(([name]) => name);
}

export function restoreHooks({ broker, project, gitDir }: BareRepository): string[] {
  const hooks = installHooks(gitDir);
  if (hooks.length > 0) appendEvent(broker, 'hooks.restored', SERVICE, project, { hooks });
  return hooks;
}

/** Refuses a push that git would take with no hook. On a disk that is mounted noexec, the run bit is not enough. */
export function requireHooks(repository: BareRepository): void {
  const folder = hooksFolder(repository.gitDir);
  restoreHooks(repository);
  try {
    for (const name of HOOKS.keys()) accessSync(join(folder, name), constants.X_OK);
  } catch {
    throw new Refusal('home-invalid', `The hooks in ${folder} cannot be run, so no push is taken.`, {
      next: 'A person moves the home folder to a disk that is not mounted noexec.',
    });
  }
}

/** A hook that has no service to ask leaves a line for each write that it refused. This moves them to the trail. */
export function recordDirectPushes({ broker, project, gitDir }: BareRepository): void {
  const file = join(gitDir, 'landgate-refused');
  if (!existsSync(file)) return;
  renameSync(file, `${file}.read`);
  const refs = readFileSync(`${file}.read`, 'utf8')
    .split('\n')
    .slice(0, -1)
    .filter((ref) => ref !== PROBE_REF);
  for (const ref of refs.slice(0, RECORDED_DIRECT_PUSHES)) {
    const refusal = new Refusal('direct-push', `Something tried to write ${ref} without the service.`);
    recordRefusal(broker, UNKNOWN_CALLER, project, refusal, { operation: 'push', refs: [ref] });
  }
  rmSync(`${file}.read`);
}
