import type { Output } from './operations/operations.js';

/** proxy-chain asks for 20.11, and better-sqlite3 leaves out 21. `engines` in package.json says the same. */
const LEAST = { major: 20, minor: 11 };
const NEXT_MAJOR = 22;

/** Whether Landgate runs on this version of Node, as one of doctor's checks. */
export function checkNode(name: string, version = process.versions.node): Output<'check_health'>['checks'][number] {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major >= NEXT_MAJOR || (major === LEAST.major && minor >= LEAST.minor))
    return { name, state: 'ok', detail: version };
  const wanted = `Node ${NEXT_MAJOR} or later, or Node ${LEAST.major} from ${LEAST.major}.${LEAST.minor} on`;
  return { name, state: 'failed', detail: `${version} is not supported. Install ${wanted}, and then Landgate again.` };
}
