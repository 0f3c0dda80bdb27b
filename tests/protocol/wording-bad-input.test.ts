import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseInput } from '../../src/protocol/parse-input.js';

test.each([
  [z.string().max(1000), 'x'.repeat(1001), 'expected at most 1,000 characters'],
  [z.array(z.string()).min(1), [], 'expected at least 1 item'],
  [z.number().positive(), 0, 'expected more than 0'],
  [z.int(), 1.5, 'expected a whole number'],
  [z.string(), undefined, 'missing, expected text'],
  [z.string().min(2, 'its own words'), '', 'its own words'],
])('bad input is refused in plain words: %#', (field, value, words) => {
  expect(() => parseInput(z.object({ field }), { field: value }, 'form')).toThrow(`form: field: ${words}.`);
});
