import { logLines, shortLine } from './log-lines.js';

/** The most characters of failure lines. They go into refusals and messages, which agents pay to read. */
export const FAILURE_LENGTH = 3000;

/** Starts the note under which a runner puts a report's failed tests in the log. */
export const FAILED_TESTS = 'failed tests, from';

/** Starts the note that says which limit stopped a step. */
export const OVER_LIMIT = 'the command was stopped:';

/** A line that starts the account of a failure, and how many of the lines after it belong to that. */
type Mark = [line: RegExp, following: number];

/** What test runners and compilers print for a failure, and for nothing else. */
const SURE: Mark[] = [
  [/^\s*FAIL\s|^\s*● (?!Console)/, 10], // vitest, jest
  [/^\s*not ok \d(?!.*# (TODO|SKIP))|^\s*✖ (?!failing tests)/, 8], // node --test, TAP
  [/^\s*\d+ failing$/, 20], // mocha
  [/^_{3,} .+ _{3,}$|^[E>] {3}|^\S+\.py:\d+: \w+$|^(FAILED|ERROR) \S+\.py/, 0], // pytest
  [/^(FAIL|ERROR): \w+ \(/, 8], // unittest
  [/^thread '.*panicked at|^error(\[E\d+\]: |: (?!test failed|could not compile|recipe))/, 6], // cargo
  [/^\s*--- FAIL: |^panic: /, 6], // go test
  [/^\S+\.go:\d+:\d+: |\berror TS\d+:|^\s+\d+:\d+\s+error\s/, 1], // go build, tsc, eslint
  [/^\S+:\d+(:\d+)?: (fatal )?error\b|: undefined reference to /, 2], // C compilers, mypy
];

/** What a failure may say. A test that passes can say it too, so these count only in a log with no sure mark. */
const LIKELY: Mark[] = [
  [/^Traceback \(most recent/, 12],
  [/\w(Error|Exception)\b|\b(error|fatal|failed|panic)\b|^make.*\*\*\*|not found$|No such file|Permission denied/i, 2],
];

/** Ends an account early. */
const MOVES_ON = /^\s*(✔|✓|ℹ|ok\b|# |\.\.\.$|⎯|={5}|stack:|stack backtrace:|failures:|FAIL$|For more information)/;

/** Says nothing about the change. */
const NOISE =
  /^\s*(---|\||(duration_ms|type|failureType|generatedMessage):.*)?$|^\s*at .*(node:|node_modules)|^\s*\d+\| |^\s*\|\s+\^$|^note: run with/;

/** Gathers the accounts that start with one of its marks, as far as there is room. */
class Accounts {
  text = '';
  readonly #marks: Mark[];
  readonly #seen = new Set<string>();
  #following = 0;
  #isFull = false;

  constructor(marks: Mark[]) {
    this.#marks = marks;
  }

  read(line: string): void {
    if (this.#isFull) return;
    const mark = this.#marks.find(([pattern]) => pattern.test(line));
    if (mark) {
      // Some runners give each account twice. A mark with no lines after it is itself part of one.
      const isRepeat = mark[1] > 0 && this.#seen.has(line);
      this.#seen.add(line);
      this.#following = isRepeat ? 0 : mark[1];
      if (!isRepeat) this.#add(line);
    } else if (this.#following === 0 || MOVES_ON.test(line)) this.#following = 0;
    else if (!NOISE.test(line)) {
      this.#following--;
      this.#add(line);
    }
  }

  #add(line: string): void {
    this.#isFull = this.text.length + line.length + 2 > FAILURE_LENGTH;
    this.text += this.#isFull ? '…' : `${line}\n`;
  }
}

const EVERY_LINE: Mark[] = [[/^/, 0]];

function fresh(): [reported: Accounts, sure: Accounts, likely: Accounts] {
  return [new Accounts(EVERY_LINE), new Accounts(SURE), new Accounts(LIKELY)];
}

/**
 * What says most about the last attempt at the last step in a log: the failed tests of its report, or else the lines
 * that look like a failure. Null if there are none.
 */
export async function failureLinesIn(path: string): Promise<string | null> {
  let [reported, sure, likely] = fresh();
  let part: 'output' | 'report' | 'teardown' = 'output';
  for await (const lines of logLines(path)) {
    for (const whole of lines) {
      if (!whole) continue;
      const line = shortLine(whole);
      if (/^landgate: step (?!.* exited with \d+$)/.test(line)) {
        [reported, sure, likely] = fresh();
        part = 'output';
      } else if (line.startsWith(`landgate: ${FAILED_TESTS} `)) part = 'report';
      else if (line.startsWith('landgate: teardown')) part = 'teardown';
      else if (line.startsWith(`landgate: ${OVER_LIMIT} `) && part === 'output') reported.read(line);
      else if (line.startsWith('landgate: ') || part === 'teardown') continue;
      else if (part === 'report') reported.read(line);
      else {
        sure.read(line);
        if (!sure.text) likely.read(line);
      }
    }
  }
  return (reported.text || sure.text || likely.text).trimEnd() || null;
}
