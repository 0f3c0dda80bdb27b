import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { REPORT_LIMITS, type TestResult } from '../../protocol/test-results.js';
import { shortLine } from '../log-lines.js';

const MESSAGE_LINES = 6;
const FAILURES = new Set(['failure', 'error']);
/** Surefire's record of an attempt that failed before the test passed. */
const EARLIER_FAILURES = new Set(['flakyFailure', 'flakyError']);

/** Takes out what must not be kept, such as secrets. It comes before any cut, which would hide a secret from it. */
export type Scrub = (text: string) => string;

type Attributes = Record<string, string | undefined>;

interface Suite {
  name: string;
  /** Whether its own counts say that something in it failed, and whether a test in it has. */
  countsFailure: boolean;
  showsFailure: boolean;
}

interface Case {
  name: string;
  failed?: boolean;
  failedEarlier?: boolean;
  skipped?: boolean;
  todo?: boolean;
  said: string;
  details: string;
}

function fitName(text: string): string {
  const name = oneLine(text) || 'A test';
  // This leaves room to number a repeat.
  if (name.length <= REPORT_LIMITS.nameLength - 10) return name;
  const start = Buffer.from(name.slice(0, REPORT_LIMITS.nameLength - 20)).toString();
  return `${start}…${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}

function messageOf(said: string, details: string): string {
  const lines = (text: string): string[] => text.split('\n').filter((line) => line.trim());
  const [first, more] = [lines(said), lines(details)];
  // Most runners repeat the message in the details, beside the place and the values.
  const isRepeated = more.slice(0, MESSAGE_LINES).some((line) => line.includes(first[0] ?? ''));
  const all = isRepeated ? more : [...first, ...more];
  // pytest puts the cause last, after the source and the calls that led to it.
  const cause = all.findIndex((line) => line.startsWith('E   '));
  const shown = (cause < MESSAGE_LINES ? all : [...all.slice(0, 1), ...all.slice(cause - 1)]).slice(0, MESSAGE_LINES);
  return shown.map((line) => shortLine(printable(line.trimEnd()))).join('\n');
}

function resultOf(read: Case, scrub: Scrub): TestResult {
  const clean = (text: string): string => scrub(stripVTControlCharacters(text));
  const name = fitName(clean(read.name));
  const message = (): string => messageOf(clean(read.said), clean(read.details));
  // node --test runs a test that is marked todo, and ignores its failure.
  if (read.failed && !read.todo) return { name, state: 'failed', message: message() };
  if (read.skipped) return { name, state: 'skipped' };
  return read.failedEarlier ? { name, state: 'passed', flaky: true, message: message() } : { name, state: 'passed' };
}

/** node --test gives every test the class `test`, so there the suites tell them apart. Node 20 escapes quotes twice. */
function nameOf({ classname, name }: Attributes, suites: Suite[]): string {
  const isNode = classname === 'test';
  const above = classname && !isNode ? [classname] : suites.map((suite) => suite.name);
  const whole = [...above.filter((part) => part !== name), name].filter(Boolean).join(' > ');
  return isNode ? whole.replaceAll('&quot;', '"') : whole;
}

/**
 * The tests of one JUnit document, or undefined if it is XML of another kind. A suite's failure outside its tests counts
 * as a test of its own. It rejects with a cause for people. No declared entity is expanded, and nothing is fetched.
 */
export async function readJunit(
  chunks: AsyncIterable<string> | Iterable<string>,
  scrub: Scrub = (text) => text,
): Promise<TestResult[] | undefined> {
  const parser = (await import('sax')).default.parser(true);
  const tests: TestResult[] = [];
  const suites: Suite[] = [];
  let root: string | undefined;
  let open: Case | undefined;
  let inFailure = false;
  const failOutsideTests = (said: string): void => {
    const name = [...suites.map((suite) => suite.name), '(outside its tests)'].filter(Boolean).join(' ');
    tests.push(resultOf({ name, failed: true, said, details: '' }, scrub));
    for (const suite of suites) suite.showsFailure = true;
  };

  parser.onopentag = ({ name: tag, attributes: given }) => {
    const attributes = given as Attributes;
    root ??= tag;
    if (tag === 'testsuite') {
      const countsFailure = Number(attributes.failures) > 0 || Number(attributes.errors) > 0;
      suites.push({ name: attributes.name ?? '', countsFailure, showsFailure: false });
    } else if (tag === 'testcase') open = { name: nameOf(attributes, suites), said: '', details: '' };
    else if (!open) {
      if (FAILURES.has(tag)) failOutsideTests(attributes.message ?? '');
    } else if (tag === 'skipped') Object.assign(open, { skipped: true, todo: attributes.type === 'todo' });
    else if (FAILURES.has(tag) || EARLIER_FAILURES.has(tag)) {
      inFailure = !open.failed && !open.failedEarlier;
      if (inFailure) open.said = attributes.message ?? '';
      open[FAILURES.has(tag) ? 'failed' : 'failedEarlier'] = true;
    }
  };
  parser.ontext = parser.oncdata = (text) => {
    if (open && inFailure) open.details += text;
  };
  parser.onclosetag = (tag) => {
    inFailure = false;
    if (tag === 'testcase' && open) {
      if (open.failed || open.failedEarlier) for (const suite of suites) suite.showsFailure = true;
      tests.push(resultOf(open, scrub));
      open = undefined;
    } else if (tag === 'testsuite') {
      const suite = suites.at(-1);
      if (suite?.countsFailure && !suite.showsFailure) failOutsideTests('The suite counts a failure, and names none.');
      suites.pop();
    }
    requireFewEnough(tests.length);
  };
  parser.onerror = (error) => {
    throw new Error(`it is not well-formed XML, at line ${parser.line + 1}`, { cause: error });
  };
  for await (const chunk of chunks) parser.write(chunk);
  parser.close();
  if (!root) throw new Error('it is empty');
  return root === 'testsuites' || root === 'testsuite' ? tests : undefined;
}

export function requireFewEnough(count: number): void {
  if (count > REPORT_LIMITS.tests) throw new Error(`it has more than ${REPORT_LIMITS.tests} tests`);
}
