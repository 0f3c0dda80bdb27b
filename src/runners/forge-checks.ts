import { forgeNewsOf } from '../broker/store/topics.js';
import type { Check } from '../forge/api/forge-api.js';
import { openForge } from '../forge/api/open-forge.js';
import type { GateOutcome } from '../gate/gate-job.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { oneLine } from '../protocol/plain-text.js';
import { within } from '../protocol/within.js';
import type { OpenGateRun } from './open-run.js';

const LOOK_SECONDS = 15;
const NAMES_SHOWN = 20;

const nameOf = ({ name }: Check): string => oneLine(name);
const describe = (check: Check): string => `${nameOf(check)}${check.url ? ` (${oneLine(check.url)})` : ''}`;

/** Ends the run if the checks have a result. A name that stands for several checks needs them all. */
function judge(open: OpenGateRun, wanted: string[], all: Check[]): void {
  const checks = all.filter(({ name }) => wanted.includes(name));
  const those = (state: Check['state']): Check[] => checks.filter((check) => check.state === state);
  const [red, voided] = [those('red'), those('void')];
  if (red.length > 0) {
    for (const check of red) open.write(`FAILED: the check ${describe(check)}\n`);
    open.end({ state: 'red', steps: [], failedStep: open.job.steps[0]?.name ?? null });
  } else if (those('pending').length > 0 || wanted.some((name) => checks.every((check) => check.name !== name))) {
    open.note(`the forge has passed ${those('green').map(nameOf).join(', ') || 'no check yet'}`);
  } else if (voided.length > 0) {
    open.giveUp('unavailable', `The forge skipped or cancelled ${voided.map(describe).join(', ')}.`);
  } else {
    open.note(`the forge has passed ${checks.map(describe).join(', ')}`);
    open.end({ state: 'green', steps: [], failedStep: null });
  }
}

/** A check that never came is no fault of the change, and neither is a forge that cannot be asked. */
function endAtDeadline(open: OpenGateRun, wanted: string[], seen: Check[] | Error): GateOutcome {
  const { timeoutSeconds } = open.job.gate;
  if (seen instanceof Error) return open.giveUp('unavailable', `The forge's checks could not be read: ${seen.message}`);
  const pending = seen.filter(({ name, state }) => wanted.includes(name) && state === 'pending');
  if (pending.length > 0)
    return open.giveUp('timeout', `${pending.map(describe).join(', ')} did not end in ${timeoutSeconds} s.`);
  const absent = wanted.filter((name) => seen.every((check) => check.name !== name));
  const others = seen.slice(0, NAMES_SHOWN).map(nameOf).join(', ') || 'none';
  const cause = `The forge started no check named ${absent.join(' or ')} in ${timeoutSeconds} s. It has: ${others}.`;
  return open.giveUp('unavailable', cause);
}

/** Looks at the staged commit's checks until they decide the run, or its time is up. */
export async function awaitChecks(open: OpenGateRun, wanted: string[], repository: Repository): Promise<void> {
  const { broker, project } = repository;
  const deadline = performance.now() + open.job.gate.timeoutSeconds * 1000;
  const left = (): number => deadline - performance.now();
  const stopListening = broker.changes.listen(forgeNewsOf(project), () => open.wake());
  try {
    while (open.isWaiting) {
      const seen = await within(Math.max(left(), LOOK_SECONDS * 1000), open.cancel, async (signal) => {
        const checks = await openForge(repository, signal)?.checksOf(open.job.commit);
        return checks ?? new Error(`${project} no longer has a forge.`);
      }).catch((error: Error) => error);
      if (!open.isWaiting) return;
      if (seen instanceof Error) open.note(seen.message);
      else judge(open, wanted, seen);
      if (!open.isWaiting) return;
      if (left() <= 0) return void endAtDeadline(open, wanted, seen);
      const seconds = Math.min(
        LOOK_SECONDS,
        broker.business.projects.get(project)?.mirror?.pollSeconds ?? LOOK_SECONDS,
      );
      await open.pause(Math.min(seconds * 1000, left()));
    }
  } finally {
    stopListening();
  }
}
