import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, scratchFolder, startTeam, type TeamOptions } from '../../support/team.js';

/** Runs each file of `tests` as a test, and writes a JUnit report. What a failed test printed is its message. */
const RUNNER = `status=0
{
  echo '<testsuite>'
  for file in tests/*; do
    printf '<testcase classname="suite" name="%s">' "\${file#tests/}"
    said=$(. "./$file") || { status=1; printf '<failure message="%s"/>' "$said"; }
    echo '</testcase>'
  done
  echo '</testsuite>'
} >junit.xml
test ! -e ending || . ./ending
exit $status
`;

export const STEP = { name: 'test', run: 'sh run-tests', junit: 'junit.xml' };
export const CLOCK = { project: 'app', test: 'suite > clock' };
export const QUARANTINE = { ...CLOCK, reason: 'It races with the clock', until: '14d' };
export const FAILING = 'echo 2 is not 3; false';

/** A team whose suite has `sum`, which passes, and `clock`, which fails whenever it is told to, on any files. */
export async function startSuite({ files, ...options }: TeamOptions = {}) {
  const late = join(scratchFolder(), 'late');
  const suite: Files = { 'run-tests': RUNNER, 'tests/sum': 'true', 'tests/clock': `echo too late; test ! -e ${late}` };
  const team = await startTeam({ gate: { steps: [STEP], early: false }, files: { ...suite, ...files }, ...options });
  return {
    ...team,
    clockFails: (fails = true) => (fails ? writeFileSync(late, '') : rmSync(late)),
    tryTip: () => team.human.try_gate({ project: 'app', wait: true }),
  };
}
