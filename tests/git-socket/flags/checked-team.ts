import { expect } from 'vitest';
import { type Files, startTeam, type Team, type TeamOptions } from '../../support/team.js';

/** Runs each line of each file in tests/ as a test, and writes a report. */
export const RUNNER = `echo '<testsuites><testsuite>' > junit.xml
cat tests/*.txt > cases
while read -r name command; do
  if [ "$command" = skip ]; then result='<skipped/>'
  elif sh -c "$command"; then result=
  else result='<failure message="wrong answer"/>'; failed=1; fi
  echo "<testcase name=\\"$name\\">$result</testcase>" >> junit.xml
done < cases
echo '</testsuite></testsuites>' >> junit.xml
exit \${failed:-0}
`;

export const SUM = 'sums grep -qx 4 sum\n';

const FILES = {
  sum: '4\n',
  name: 'app\n',
  'run-tests.sh': RUNNER,
  'tests/sum.txt': SUM,
  'tests/name.txt': 'names grep -qx app name\nexists test -f name\n',
};

export const TEST_STEP = { name: 'test', run: 'sh run-tests.sh', junit: 'junit.xml' };

/** A team whose project has tests, and checks them in early gate runs. */
export function startCheckedTeam({ gate, project, files, ...options }: TeamOptions & { gate?: object } = {}) {
  return startTeam({
    ...options,
    files: { ...FILES, ...files },
    gate: { steps: [TEST_STEP], early: true, ...(gate as object) },
    project: { testPaths: ['tests', 'run-tests.sh'], ...project },
  });
}

/** The task, once none of its checks is still to be made. A check that finds nothing writes no event. */
export async function checked(team: Team, { task }: { task: string }) {
  const pending = async () =>
    (await team.human.show_task({ task })).openChecks.filter(({ state }) => state === 'pending');
  await expect.poll(pending, { timeout: 60_000, interval: 100 }).toEqual([]);
  return team.human.show_task({ task });
}

export async function flagsOf(team: Team, files: Files) {
  const { flags, openChecks } = await checked(team, await team.submit(files));
  expect(openChecks).toEqual([]);
  return flags;
}

export async function flagRuns(team: Team) {
  const { events } = await team.human.read_trail({ kind: 'gate.started' });
  return events.filter(({ body }) => body.purpose === 'flag');
}

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
