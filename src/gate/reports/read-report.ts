import { createReadStream, type Stats } from 'node:fs';
import { relative } from 'node:path';
import { oneLine } from '../../protocol/plain-text.js';
import { REPORT_LIMITS, type StepReport, type TestResult } from '../../protocol/test-results.js';
import { shortLine } from '../log-lines.js';
import { SecretMask } from '../secret-mask.js';
import { readJunit, requireFewEnough, type Scrub } from './junit-xml.js';
import { reportFiles } from './report-files.js';
import { tidyTests } from './test-lists.js';

function scrubber(checkout: string, secrets: string[]): Scrub {
  const mask = new SecretMask(secrets);
  const masked: Scrub = (text) => Buffer.concat([mask.push(Buffer.from(text)), mask.flush()]).toString();
  // node --test names a file by its whole path, which differs from one gate run to the next.
  return (text) => (secrets.length > 0 ? masked(text) : text).replaceAll(`${checkout}/`, '');
}

/** UTF-8, unless a byte order mark says UTF-16, as PowerShell writes it. */
async function* textOf(file: string, { size }: Stats): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of createReadStream(file, { end: size }) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(chunk[0] === 0xff && chunk[1] === 0xfe ? 'utf-16le' : 'utf-8');
    yield decoder.decode(chunk, { stream: true });
  }
}

async function testsIn(checkout: string, files: [string, Stats][], scrub: Scrub): Promise<TestResult[]> {
  if (files.length > REPORT_LIMITS.files) throw new Error(`it has more than ${REPORT_LIMITS.files} files`);
  if (files.reduce((bytes, [, { size }]) => bytes + size, 0) > REPORT_LIMITS.bytes)
    throw new Error(`it is larger than ${REPORT_LIMITS.bytes / 1024 / 1024} MiB`);
  const documents: TestResult[][] = [];
  let count = 0;
  for (const [file, stats] of files) {
    const tests = await readJunit(textOf(file, stats), scrub).catch((error: Error) => {
      throw files.length > 1 ? new Error(`${error.message} (${relative(checkout, file)})`) : error;
    });
    // Maven leaves XML of other kinds in the same folder.
    if (tests) documents.push(tests);
    requireFewEnough((count += tests?.length ?? 0));
  }
  if (documents.length === 0) throw new Error('it is not a JUnit report');
  return tidyTests(documents.flat());
}

/**
 * Call it before a step runs, and what it returns afterwards. That reads only the files which were written in between,
 * so none that was committed, cached or left by an earlier attempt. It never rejects.
 */
export function watchReport(
  checkout: string,
  { name: step, junit }: { name: string; junit: string },
  secrets: string[],
): () => Promise<StepReport> {
  const before = reportFiles(checkout, junit);
  return async () => {
    const written = [...reportFiles(checkout, junit)].filter(
      ([file, { mtimeMs }]) => before.get(file)?.mtimeMs !== mtimeMs,
    );
    return readReport(checkout, step, written, secrets);
  };
}

export async function readReport(
  checkout: string,
  step: string,
  files: [string, Stats][],
  secrets: string[],
): Promise<StepReport> {
  if (files.length === 0)
    return { step, tests: [], problem: { state: 'no report', why: 'the step wrote no plain file there' } };
  const scrub = scrubber(checkout, secrets);
  try {
    return { step, tests: await testsIn(checkout, files, scrub) };
  } catch (error) {
    const why = shortLine(oneLine(scrub((error as Error).message)));
    return { step, tests: [], problem: { state: 'unreadable', why } };
  }
}
