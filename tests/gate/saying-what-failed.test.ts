import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAILURE_LENGTH, failureLinesIn } from '../../src/gate/failure-lines.js';
import { REPORT_LIMITS } from '../../src/protocol/test-results.js';
import { scratchFolder, startTeam } from '../support/team.js';

/** What the real program printed, or wrote as its report. */
const outputOf = (name: string) => readFileSync(new URL(`outputs/${name}`, import.meta.url), 'utf8');

function linesIn(log: string) {
  const path = join(scratchFolder(), 'log');
  writeFileSync(path, log);
  return failureLinesIn(path);
}

test.each([
  ['vitest', 'FAIL  sum.test.js > adds two numbers', '+   "sum": 2', 'sum.test.js:3:55', "(reading 'b')"],
  ['node-tap', 'not ok 2 - adds two numbers', 'sum.test.mjs:3:1', '2 !== 3'],
  ['node-spec', '✖ adds two numbers', '2 !== 3', 'sum.test.mjs:3:41'],
  ['tsc', 'sum.ts(1,7): error TS2322', 'sum.ts(2,20): error TS2339'],
  ['pytest', '_ test_adds _', 'E       assert 2 == 3', 'test_sum.py:4', "KeyError: 'key'"],
  ['cargo-test', "thread 'adds'", 'left: 2', 'right: 3'],
  ['cargo-build', 'error[E0308]', 'src/lib.rs:1:22', 'expected `u8`, found `&str`'],
  ['make', 'sum.c:1:25: error:', 'return total;'],
])('the failure lines of %s start with the failure, amid any noise', async (program, first, ...others) => {
  const noise = 'Error: a passing test expects this\n'.repeat(200);
  const lines = String(await linesIn(`${noise}${outputOf(`${program}.txt`)}landgate: a note\n# done\n${noise}`));
  expect(lines.split('\n')[0]).toContain(first);
  for (const part of others) expect(lines.split(part).length, lines).toBeGreaterThan(1);
  expect(lines).not.toMatch(/handles.(an.)?error|passing test|FAIL as text|node:|rustc\//);
});

test('only the last attempt counts, not the teardown, and the lines stay short', async () => {
  const attempts = 'landgate: step a: x\nFAIL first\nlandgate: step a exited with 1\nlandgate: step a, attempt 2: x\n';
  const end = 'landgate: step a exited with 1\nlandgate: teardown: y\nFAIL teardown\n';
  expect(await linesIn(`${attempts}sh: 1: jest: not found\n${end}`)).toBe('sh: 1: jest: not found');
  expect(await linesIn(`${attempts}all is well\n${end}`)).toBeNull();
  const many = Array.from({ length: 100 }, (_, number) => `FAIL ${number} ${'x'.repeat(5000)}\n`).join('');
  expect((await linesIn(many))?.length).toBeLessThanOrEqual(FAILURE_LENGTH);
});

test('a refusal, the task and the message lead with a failure that is far from the end of the log, which can be searched', async () => {
  const team = await startTeam({ gate: 'echo "FAIL \x1b[31msum.test\x1b[0m"; echo "# rest"; seq 3000; exit 1' });
  const work = await team.approved({ a: '1' });
  const failed = { failureLines: 'FAIL sum.test', logTail: expect.stringMatching(/^[^F]*\n3000\n/) };
  await expect(team.land(work)).rejects.toMatchObject({ code: 'gate-failed', fields: failed });
  expect(await team.coder.show_task({ task: work.task })).toMatchObject({ gate: failed, lastRefusal: failed });
  expect((await team.coder.receive_messages()).messages.at(-1)?.body).toContain('“FAIL sum.test”');

  const search = (text: string, more = {}) => team.coder.read_gate_log({ run: 'G-1', search: text, ...more });
  expect((await search('fail SUM.')).text).toMatch(/^2: FAIL sum.test$/m);
  expect(await search('2999', { context: 1 })).toMatchObject({
    text: '3001- 2998\n3002: 2999\n3003- 3000\n',
    cursor: null,
  });
  expect(await search('.*')).toMatchObject({ text: '', cursor: null });
  await expect(search('a\nb')).rejects.toMatchObject({ code: 'invalid-request' });

  const pages: string[] = [];
  for (let cursor: string | null = '1'; cursor; ) {
    const page = await search('77', { context: 2, pageBytes: 1000, cursor });
    expect(Buffer.byteLength(page.text)).toBeLessThanOrEqual(1000);
    pages.push(page.text);
    cursor = page.cursor;
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.join('').replaceAll('--\n', '')).toBe((await search('77', { context: 2 })).text.replaceAll('--\n', ''));
});

test("a step's JUnit report leads, if the step wrote it, it is sound and it lies in the checkout", async () => {
  const secret = `hush&${'s'.repeat(400)}`;
  const failing = (name: string, message: string) =>
    `<testsuite><testcase name="${name}"><error message="${message}"/></testcase></testsuite>`;
  const outside = scratchFolder();
  writeFileSync(join(outside, 'junit.xml'), failing('outside', 'private'));
  const team = await startTeam({
    files: {
      ...Object.fromEntries(['vitest.xml', 'pytest.xml', 'node.xml'].map((name) => [name, outputOf(name)])),
      'secret.xml': failing('leaks', secret.replace('&', '&amp;')),
      'out/junit.xml': failing('committed', 'old'),
    },
  });
  async function after(command: string) {
    team.editBusiness(({ projects }) => {
      projects.app.gate.env = { KEY: { value: secret, secret: true } };
      projects.app.gate.steps = [
        { name: 'test', run: `${command}; echo FAIL in the log; exit 1`, junit: 'out/junit.xml' },
      ];
    });
    return team.human.try_gate({ project: 'app', wait: true });
  }
  const reported = async (file: string) => (await after(`cp ${file} out/junit.xml`)).failureLines;

  expect(await reported('vitest.xml')).toMatch(
    /^sum.test.js > adds two numbers\n {2}AssertionError: expected .*sum.test.js > reads a field\n {2}TypeError/s,
  );
  expect(await reported('pytest.xml')).toMatch(/^test_sum > test_adds\n.*assert 2 == 3.*test_reads\n.*KeyError/s);
  expect(await reported('node.xml')).toMatch(/^adds two numbers\n.*2 !== 3/s);
  expect(await reported('secret.xml')).toBe('leaks\n  ***');

  for (const [command, why] of [
    ['true', 'the step wrote no plain file there'],
    [`ln -sf ${outside}/junit.xml out/junit.xml`, 'the step wrote no plain file there'],
    [`rm -r out; ln -s ${outside} out`, 'the step wrote no plain file there'],
    ['rm out/junit.xml; mkfifo out/junit.xml', 'the step wrote no plain file there'],
    ['head -c 500 vitest.xml >out/junit.xml', 'it is not well-formed XML'],
    [`head -c ${REPORT_LIMITS.bytes + 1} /dev/zero >out/junit.xml`, 'it is larger than 16 MiB'],
  ] as const) {
    expect(await after(command), command).toMatchObject({
      state: 'red',
      failureLines: 'FAIL in the log',
      logTail: expect.stringContaining(`the report out/junit.xml is not used: ${why}`),
    });
  }
});
