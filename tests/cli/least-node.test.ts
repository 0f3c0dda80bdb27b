import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { checkNode } from '../../src/protocol/least-node.js';
import { newUser } from '../support/cli.js';

test('the check takes the versions that package.json names', () => {
  const versions = ['18.20.4', '20.9.0', '20.10.0', '20.11.0', '20.20.2', '21.7.3', '22.0.0', '24.1.0'];
  const taken = versions.filter((version) => checkNode('node', version).state === 'ok');

  expect(JSON.parse(readFileSync(shipped('package.json'), 'utf8')).engines.node).toBe('^20.11.0 || >=22');
  expect(taken).toEqual(['20.11.0', '20.20.2', '22.0.0', '24.1.0']);
});

test('doctor fails on a Node that says it is too old, and names one that is not', async () => {
  const user = newUser();
  onTestFinished(() => user.remove());
  user.shell.write({ 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '20.10.0' });" });

  const { stdout } = await user.shell.with({ NODE_OPTIONS: '--require ./old.cjs' }).run('doctor');

  expect(stdout).toMatch(/^failed +node here +20\.10\.0 is not supported.*20\.11/m);
});
