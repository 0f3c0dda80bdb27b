import { expect, test } from 'vitest';
import { newcomer } from './up-rig.js';

test('`up` exits 0 on a red trial, and warns of it, under --json too', async () => {
  const app = newcomer().repository('app');

  const { gate, warnings } = await app.json('up', '--gate', 'false', '--sandbox', 'none', '--port', '0', '--yes');

  expect(gate.state).toBe('red');
  expect(warnings[0]).toMatch(/^The gate does not pass on the tip: G-1 is red\. Nothing lands/);
});
