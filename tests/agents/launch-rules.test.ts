import { expect, test } from 'vitest';
import { HOUR_MS, PAUSE_MS, wakeTime } from '../../src/agents/wake-rules.js';
import { parseBusiness } from '../../src/broker/settings/business.js';
import { parseRoles, readRoleTexts } from '../../src/broker/settings/roles.js';
import { shipped } from '../../src/protocol/home.js';

const END = 5_000_000;
const lastRun = { state: 'done' as const, messageSeq: 7, endedAt: new Date(END).toISOString() };
const idle = { newestWaitingMessage: 7, lastRun, wakes: [END], wakesPerHour: 2 };

test.each([
  ['a first message', { lastRun: undefined }, 0, 'news'],
  ['a message that came since the last run began', { newestWaitingMessage: 8 }, 0, 'news'],
  ['a message whose run a restart cut short', { lastRun: { ...lastRun, state: 'interrupted' as const } }, 0, 'news'],
  ['a message that the last run left', {}, END + PAUSE_MS, 'pause'],
  ['a new message at the limit', { newestWaitingMessage: 8, wakes: [END, END - 9] }, END - 9 + HOUR_MS, 'limit'],
  ['a limit that was lowered', { wakes: [END, END - 1, END - 2] }, END - 1 + HOUR_MS, 'limit'],
  ['a limit that ends before the pause', { wakes: [END, END - HOUR_MS + 1] }, END + PAUSE_MS, 'limit'],
])('the wake for %s', (_, facts, at, rule) => {
  expect(wakeTime({ ...idle, ...facts })).toEqual({ at, rule });
});

const texts = readRoleTexts(shipped('roles'));
const roles = parseRoles({
  ...texts,
  'releaser.json': JSON.stringify({ ...JSON.parse(String(texts['coder.json'])), credentials: ['NPM_TOKEN'] }),
});
const instances = {
  human: { role: 'human', command: 'true' },
  cto: { role: 'cto', builtin: true, command: 'true' },
  pm: { role: 'pm' },
  tester: { role: 'tester', command: 'true', project: 'ap' },
  releaser: { role: 'releaser', command: 'true' },
};

test.each([
  [{ instances: ['nobody'] }, 'launch.instances: there is no instance nobody'],
  [{ instances: ['human'] }, 'human is a person'],
  [{ instances: ['cto'] }, 'cto is built in'],
  [{ instances: ['pm'] }, 'instances.pm.command'],
  [{ instances: ['tester'] }, 'instances.tester.project: there is no project ap'],
  [{ instances: ['releaser'] }, 'launch.credentials: the role releaser names NPM_TOKEN'],
  [{ instances: [], apiHosts: ['https://models.example.test'] }, 'expected HOST or HOST:PORT'],
  [{ instances: [], env: { KEY: { fromenv: 'KEY' } } }, 'launch.env.KEY'],
])('the launch settings %j are refused', (launch, problem) => {
  expect(() => parseBusiness({ version: 1, instances, launch }, roles)).toThrow(problem);
});
