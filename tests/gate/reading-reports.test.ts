import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readJunit } from '../../src/gate/reports/junit-xml.js';
import { readReport } from '../../src/gate/reports/read-report.js';
import { reportFiles } from '../../src/gate/reports/report-files.js';
import { inParts } from '../../src/gate/reports/test-lists.js';
import { LIMITS } from '../../src/protocol/limits.js';
import { REPORT_LIMITS, testResult } from '../../src/protocol/test-results.js';
import { Checkout, type Files, scratchFolder } from '../support/team.js';

/**
 * As written by vitest 4.1, Node 20.20, pytest 9.0, gotestsum 1.8 on Go 1.26, and Maven Surefire 3.5 with one rerun.
 * Paths and host names are replaced, and Surefire's list of properties is left out.
 */
const real = (name: string) => readFileSync(new URL(`reports/${name}.xml`, import.meta.url), 'utf8');

function read(files: Files, path = 'junit.xml') {
  const folder = scratchFolder();
  const here = ([name, text]: [string, Files[string]]) =>
    [name, typeof text === 'string' ? text.replaceAll('/landgate/checkout', folder) : text] as const;
  new Checkout(folder).write(Object.fromEntries(Object.entries(files).map(here)));
  return readReport(folder, 'test', [...reportFiles(folder, path)], []);
}

const failed = (said: string) => ({ state: 'failed', message: expect.stringContaining(said) });
const passed = { state: 'passed' };
const skipped = { state: 'skipped' };

const EXPECTED = {
  vitest: {
    'broken.test.js': failed("Cannot find module './absent.js' imported from broken.test.js"),
    'cart.test.js > cart > adds': passed,
    'cart.test.js > cart > totals <a> & "b"': failed('expected { sum: 2 } to deeply equal { sum: 3 }'),
    'cart.test.js > cart > ships': skipped,
    'cart.test.js > cart > refunds': skipped,
    'cart.test.js > till > adds': passed,
  },
  node: {
    'broken.node.mjs': failed('test failed'),
    'cart > adds': passed,
    'cart > totals <a> & "b"': failed('2 !== 3'),
    'cart > ships': skipped,
    'cart > refunds': skipped,
    'till > adds': passed,
  },
  pytest: {
    'pytest > test_broken': failed("No module named 'absent'"),
    'test_cart.TestCart > test_adds': passed,
    'test_cart.TestCart > test_totals[2]': failed('assert 2 == 3'),
    'test_cart.TestCart > test_totals[3]': passed,
    'test_cart.TestCart > test_ships': skipped,
    'test_cart.TestCart > test_refunds': skipped,
    'test_cart > test_closes': failed('till left open'),
  },
  gotestsum: {
    'shop/broken > TestMain': failed('[build failed]'),
    'shop/cart > TestAdds': passed,
    'shop/cart > TestTotals': failed('--- FAIL: TestTotals'),
    'shop/cart > TestTotals/empty': passed,
    'shop/cart > TestTotals/two_items': failed('cart_test.go:8: got 2, want 3'),
    'shop/cart > TestShips': skipped,
  },
  surefire: {
    'shop.CartTest > adds': passed,
    'shop.CartTest > totals': failed('expected: <3> but was: <2>'),
    'shop.CartTest > connects': { ...failed('timed out'), state: 'passed', flaky: true },
    'shop.CartTest > ships': skipped,
  },
};

test.each(Object.entries(EXPECTED))(
  'the real report of %s gives each test, however it is saved',
  async (name, tests) => {
    const report = await read({ 'junit.xml': real(name) });
    expect(Object.fromEntries(report.tests.map(({ name, ...result }) => [name, result]))).toEqual(tests);

    const text = real(name).replaceAll('/landgate/checkout/', '');
    for (const saved of [`\uFEFF${text}`, text.replaceAll('\n', '\r\n'), Buffer.from(`\uFEFF${text}`, 'utf16le')])
      expect(await read({ 'junit.xml': saved })).toEqual(report);
  },
);

test("a folder or a pattern is one report, without Maven's other XML, and tests of one name are told apart", async () => {
  const files = {
    'cart/target/surefire-reports/TEST-shop.CartTest.xml': real('surefire'),
    'cart/target/surefire-reports/failsafe-summary.xml': '<failsafe-summary/>',
    'till/target/surefire-reports/TEST-shop.CartTest.xml': real('surefire'),
  };

  expect((await read(files, 'cart/target/surefire-reports')).tests).toHaveLength(4);
  const names = (await read(files, '*/target/surefire-reports')).tests.map(({ name }) => name);
  expect([new Set(names).size, names.at(-1)]).toEqual([8, 'shop.CartTest > totals (2)']);
});

test('a failure that no test owns is a failed test of its own', async () => {
  for (const inside of ['<testcase name="a"/>', '<testcase name="a"/><error message="The hook threw"/>']) {
    const tests = await readJunit([`<testsuite name="cart" errors="1">${inside}</testsuite>`]);
    expect(tests).toMatchObject([passed, { name: 'cart (outside its tests)', state: 'failed' }]);
  }
});

test('what is not a whole report within the limits gives no test, and says why', async () => {
  const entity = '<!DOCTYPE a [<!ENTITY b "text">]><testsuite><testcase name="&b;"/></testsuite>';
  const many = `<testsuite>${'<testcase/>'.repeat(REPORT_LIMITS.tests + 1)}</testsuite>`;
  for (const [text, why] of [
    ['', 'it is empty'],
    ['<coverage/>', 'it is not a JUnit report'],
    [real('vitest').replace('</testsuites>', ''), 'it is not well-formed XML'],
    [entity, 'it is not well-formed XML, at line 1'],
    [many, 'it has more than 100000 tests'],
  ] as const) {
    const problem = { state: 'unreadable', why: expect.stringContaining(why) };
    expect(await read({ 'junit.xml': text })).toEqual({ step: 'test', tests: [], problem });
  }
});

test('long names stay distinct, and a large report is sent in parts that each fit a request', async () => {
  const testOf = (_: unknown, index: number) =>
    `<testcase name="${'n'.repeat(600)}${index}"><failure>${`${'m'.repeat(900)}\n`.repeat(index < 150 ? 8 : 0)}</failure></testcase>`;
  const report = await read({ 'junit.xml': `<testsuite>${Array.from({ length: 2500 }, testOf).join('')}</testsuite>` });

  expect(report.tests.filter(({ name }) => name.endsWith(')'))).toEqual([]);
  expect(report.tests.filter(({ message }) => message)).toHaveLength(REPORT_LIMITS.messages);
  const parts = inParts(report);
  expect(parts.flatMap(({ tests }) => testResult.array().parse(tests))).toEqual(report.tests);
  for (const part of parts) expect(Buffer.byteLength(JSON.stringify(part))).toBeLessThan(LIMITS.requestBytes);
});
