import { appendFileSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gateLogGrown, gateLogPath, readGateLog } from '../../src/gate/gate-log.js';
import { LOG_END_BYTES, LOG_START_BYTES, LogWriter } from '../../src/gate/log-writer.js';
import { SecretMask } from '../../src/gate/secret-mask.js';
import { homeAt } from '../../src/protocol/home.js';
import { gateRig, temporaryFolder, writeFiles } from './gate-rig.js';

test('secrets are masked the same wherever the chunks end', () => {
  const text = (maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'é', '.', '\\', '\n'), minLength: 1, maxLength });
  const cases = [fc.array(text(4), { minLength: 1, maxLength: 3 }), text(40), fc.integer({ min: 1, max: 7 })];
  const property = fc.property(...cases, (secrets, output, size) => {
    const mask = new SecretMask(secrets);
    const bytes = Buffer.from(output);
    const shown = [];
    for (let start = 0; start < bytes.length; start += size) shown.push(mask.push(bytes.subarray(start, start + size)));

    let expected = '';
    for (let rest = output; rest; ) {
      const length = Math.max(0, ...secrets.filter((secret) => rest.startsWith(secret)).map((secret) => secret.length));
      expected += length > 0 ? '***' : rest[0];
      rest = rest.slice(length || 1);
    }
    expect(Buffer.concat([...shown, mask.flush()]).toString()).toBe(expected);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test('a log past the cap keeps its start and its end, and says how much is left out', async () => {
  const outcome = await gateRig('none').run('echo first; yes 0123456789 | head -n 4000000; echo last; false');

  expect(outcome.printed.at(0)).toBe('first');
  expect(outcome.printed.at(-1)).toBe('last');
  expect(outcome.log.length).toBeLessThan(LOG_START_BYTES + LOG_END_BYTES + 200);
  expect(Number(/landgate: (\d+) bytes are left out/.exec(outcome.log)[1]) + outcome.log.length).toBeCloseTo(44e6, -3);
  expect(outcome.logTail).toMatch(/^(0123456789\n){300,400}last\n/);
});

test('a log just past the cap loses nothing', () => {
  const path = gateLogPath(homeAt(temporaryFolder()), 'G-1');
  const output = `${'x'.repeat(LOG_START_BYTES - 2)}abcdef`;
  const log = new LogWriter(path, []);

  log.write(Buffer.from(output));
  log.close();

  expect(readFileSync(path, 'utf8').slice(LOG_START_BYTES - 3)).toMatch(/^xab\nlandgate: the log is full.*\ncdef$/);
});

test('pages join up to the log, and split no character', async () => {
  const home = homeAt(temporaryFolder());
  const log = 'aé€😀'.repeat(20);
  writeFiles(home.logs, { 'G-1.log': log });

  let read = '';
  for (let page = { offset: 0, atEnd: false }; !page.atEnd; read += page.text) {
    page = await readGateLog(home, 'G-1', page.offset, 7);
    expect(Buffer.byteLength(page.text)).toBeLessThanOrEqual(7);
  }

  expect(read).toBe(log);
  expect(await readGateLog(home, 'G-2', 0, 7)).toEqual({ text: '', offset: 0, atEnd: true });
});

test('a follower wakes when the log grows or its signal aborts, and not before', async () => {
  const home = homeAt(temporaryFolder());
  const stop = new AbortController();
  const woken = [];
  const [first, second] = [0, 3].map((offset) =>
    gateLogGrown(home, 'G-1', offset, stop.signal).then(() => woken.push(offset)),
  );

  writeFiles(home.logs, { 'G-2.log': 'another run' });
  appendFileSync(gateLogPath(home, 'G-1'), 'abc');
  await first;
  await gateLogGrown(home, 'G-1', 2, stop.signal);
  expect(woken).toEqual([0]);

  stop.abort();
  await second;
  await gateLogGrown(home, 'G-1', 3, stop.signal);
  expect(woken).toEqual([0, 3]);
});
