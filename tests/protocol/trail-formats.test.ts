import { expect, test } from 'vitest';
import { TRAIL_FORMATS } from '../../src/protocol/trail-formats.js';

const event = { seq: 7, at: '2030-01-31T18:00:00.000Z', kind: 'action.refused', actor: 'coder', hash: 'ab' };
const cellsOf = (line: string) =>
  [...line.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell = '']) => cell.replaceAll('""', '"'));

test.each([
  [null, ''],
  ['a, "b"; c-d', 'a, "b"; c-d'],
  ['=1+1', "'=1+1"],
  ['+1', "'+1"],
  ['-1', "'-1"],
  ['  @SUM(A1)', "'  @SUM(A1)"],
  ['\t=1\r\n=2', String.raw`\u0009=1\u000d\u000a=2`],
  ['a;=1;"+2', String.raw`a\u003b=1\u003b"+2`],
  ['\u001b[2J\u009b\u202e', String.raw`\u001b[2J\u009b\u202e`],
])('%j is harmless in a spreadsheet and a terminal, and JSON keeps it whole', (subject, cell) => {
  const whole = { ...event, subject, body: { said: subject } };
  const [csv, jsonl] = [TRAIL_FORMATS.csv.line(whole), TRAIL_FORMATS.jsonl.line(whole)];

  expect(cellsOf(csv)).toEqual(['7', event.at, event.kind, 'coder', cell, expect.any(String), 'ab']);
  expect(JSON.parse(cellsOf(csv)[5] ?? '')).toEqual(whole.body);
  expect(JSON.parse(jsonl)).toEqual(whole);
  expect(csv + jsonl).toMatch(/^[ -~]+$/);
});
