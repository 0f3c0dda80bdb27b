import type { Answer } from '../../broker/flags/flag-record.js';
import { namePaths } from '../../broker/flags/name-paths.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { withoutSecret } from '../../git/content/secrets.js';
import { failedPart } from '../../protocol/failed-part.js';
import type { TestPlan } from './plan-test-check.js';
import type { TestEdit } from './trusted-tests.js';

/** Of each: the edits, and the account of the failure. */
const SHOWN_LINES = 9;

function describeEdit({ path, change, since }: TestEdit): string {
  const earlier = `${since} changed ${change ? 'it' : path} earlier, with no person's approval`;
  return [change && `It ${change} ${path}`, since && earlier].filter(Boolean).join('; ');
}

/** Why a gate run that did not pass says nothing. */
export function noAnswerFrom({ id, state }: GateRun, what: string): Answer {
  const how = state === 'timeout' ? 'ran out of time' : state === 'red' ? 'failed' : 'could not be run';
  return { state: 'unanswered', message: `The gate run ${what}, ${id}, ${how}.` };
}

/** `runs` are those with the trusted tests that have ended. The round's own are green. */
export async function weakenedAnswer({ edits, isWhole }: TestPlan, runs: GateRun[]): Promise<Answer> {
  const red = runs.find(({ state }) => state === 'red');
  if (!red) {
    const lost = runs.find(({ state }) => state !== 'green');
    if (lost) return noAnswerFrom(lost, 'with the trusted tests');
    return isWhole
      ? { state: 'clear' }
      : { state: 'unanswered', message: 'It changes a test whose name is not UTF-8.' };
  }
  const named = await Promise.all(edits.map(async (edit) => ({ ...edit, path: await withoutSecret(edit.path) })));
  const paths = named.map(({ path }) => path);
  const failure = (await withoutSecret(red.failureLines ?? red.logTail ?? ''))
    .split('\n')
    .filter((line) => line.trim());
  return {
    state: 'raised',
    paths,
    message: `The gate passes only with the edits to ${namePaths(paths)}. Without them, step ${failedPart(red)} fails.`,
    evidence: [
      ...named.slice(0, SHOWN_LINES).map(describeEdit),
      ...(named.length > SHOWN_LINES ? [`and ${named.length - SHOWN_LINES} more files`] : []),
      `What fails without these edits, in ${red.id}:`,
      ...(red.failureLines ? failure.slice(0, SHOWN_LINES) : failure.slice(-SHOWN_LINES)),
    ],
    run: red.id,
  };
}
