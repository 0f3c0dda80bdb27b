import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';

const CLOSE_ON_EXEC = 0o2000000;

type Descriptor = number | 'pipe' | 'ignore';

/** Node opens everything close-on-exec, so the list never grows. */
let inherited: number[] | undefined;
let nullDevice: number | undefined;

/**
 * A child's descriptors, with `/dev/null` in place of each further one that the service was itself started with.
 * Node and bubblewrap both pass those on, and one that is open on a folder leads out of the sandbox.
 */
export function withoutInherited(stdio: Descriptor[]): Descriptor[] {
  const found = (inherited ??= findInherited());
  return Array.from(
    { length: Math.max(stdio.length, ...found.map((number) => number + 1)) },
    (_, number) => stdio[number] ?? (found.includes(number) ? (nullDevice ??= openSync('/dev/null', 'r')) : 'ignore'),
  );
}

function findInherited(): number[] {
  // Without /proc there is no bubblewrap either, which is the error to report.
  return existsSync('/proc/self/fdinfo') ? readdirSync('/proc/self/fdinfo').map(Number).filter(survivesExec) : [];
}

function survivesExec(descriptor: number): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    // It has been closed since it was listed.
    return false;
  }
}
