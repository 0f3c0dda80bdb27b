import { createReadStream, lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../protocol/plain-text.js';
import { FAILED_TESTS } from './failure-lines.js';
import { shortLine } from './log-lines.js';
import type { LogWriter } from './log-writer.js';
import { SecretMask } from './secret-mask.js';

export const REPORT_BYTES = 16 * 1024 * 1024;
const LISTED_TESTS = 10;
const MESSAGE_LINES = 6;

interface FailedTest {
  name: string;
  message: string;
  details: string;
}

/** What is at a path in the checkout. A link counts as nothing, there or on the way, since it may lead out. */
function fileIn(checkout: string, path: string): Stats | undefined {
  let place = checkout;
  let found = lstatSync(place, { throwIfNoEntry: false });
  for (const part of path.split('/')) {
    if (!found?.isDirectory()) return undefined;
    place = join(place, part);
    found = lstatSync(place, { throwIfNoEntry: false });
  }
  return found?.isFile() ? found : undefined;
}

/** The parser expands no entity that a document declares, and fetches nothing. */
async function readFailedTests(file: string): Promise<{ listed: FailedTest[]; count: number }> {
  const parser = (await import('sax')).default.parser(true);
  const listed: FailedTest[] = [];
  let [name, count] = ['', 0];
  let reading: FailedTest | undefined;
  parser.onopentag = (tag) => {
    const attributes = tag.attributes as Record<string, string | undefined>;
    if (tag.name === 'testcase') name = [attributes.classname, attributes.name].filter(Boolean).join(' > ') || 'A test';
    if (!name || (tag.name !== 'failure' && tag.name !== 'error')) return;
    if (++count <= LISTED_TESTS) listed.push((reading = { name, message: attributes.message ?? '', details: '' }));
    name = '';
  };
  parser.ontext = parser.oncdata = (text) => {
    if (reading) reading.details += text;
  };
  parser.onclosetag = (tag) => {
    reading = undefined;
    if (tag === 'testcase') name = '';
  };
  parser.onerror = (error) => {
    throw new Error(`it is not well-formed XML, at line ${parser.line + 1}`, { cause: error });
  };
  for await (const chunk of createReadStream(file, { encoding: 'utf8', end: REPORT_BYTES })) parser.write(chunk);
  parser.close();
  return { listed, count };
}

function linesOf({ name, message, details }: FailedTest, secrets: string[]): string[] {
  // Masking comes first, since a secret that was cut short would not be found.
  const masked = (text: string): string[] => {
    const mask = new SecretMask(secrets);
    const bytes = Buffer.concat([mask.push(Buffer.from(stripVTControlCharacters(text))), mask.flush()]);
    return bytes.toString().split('\n');
  };
  const [said, more] = [masked(message), masked(details)];
  // Most runners repeat the message in the details, beside the place and the values.
  const lines = more.slice(0, MESSAGE_LINES).some((line) => line.includes(said[0] ?? '')) ? more : [...said, ...more];
  const shown = lines.filter((line) => line.trim()).slice(0, MESSAGE_LINES);
  return [oneLine(masked(name).join(' ')), ...shown.map((line) => `  ${line.trimEnd()}`)].map((line) =>
    shortLine(line),
  );
}

/**
 * Call it before a step runs. What it returns puts the failed tests of the step's report in the log, if the step wrote
 * one. By way of the log they reach the service from a worker too. A bad report changes no verdict.
 */
export function watchReport(checkout: string, path: string, secrets: string[], log: LogWriter): () => Promise<void> {
  const look = (): Stats | undefined => {
    try {
      return fileIn(checkout, path);
    } catch {
      // A step can take away the right to enter a folder.
      return undefined;
    }
  };
  const before = look();
  return async () => {
    try {
      const report = look();
      if (!report || report.ctimeMs === before?.ctimeMs) throw new Error('the step wrote no plain file there');
      if (report.size > REPORT_BYTES) throw new Error(`it is larger than ${REPORT_BYTES / 1024 / 1024} MiB`);
      const { listed, count } = await readFailedTests(join(checkout, path));
      if (count === 0) return;
      const more = count > listed.length ? [`and ${count - listed.length} more`] : [];
      log.note(`${FAILED_TESTS} ${oneLine(path)}:`);
      log.write(Buffer.from(`${[...listed.flatMap((test) => linesOf(test, secrets)), ...more].join('\n')}\n`));
    } catch (error) {
      log.note(`the report ${oneLine(path)} is not used: ${(error as Error).message}`);
    }
  };
}
