import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { landedBy, missedBy, withRules } from '../broker/rules/ruled-team.js';
import { landedTasks } from '../git-socket/queue/steered-gate.js';
import { type Files, startTeam } from '../support/team.js';

const code = (body: string) => `module.exports = (n) => ${body};\n`;
const check = (part: string, body: string, form = 'test') => `const assert = require('node:assert');
const { test } = require('node:test');
const ${part} = require('../src/${part}.js');
${form}('${part}', () => { ${body} });
`;
const manifest = (files: string) =>
  JSON.stringify({ scripts: { test: `for file in ${files}; do node $file || exit 1; done` } });

const START: Files = {
  'package.json': manifest('tests/*.js'),
  'src/add.js': code('n + 1'),
  'src/double.js': code('n * 2'),
  'tests/add.js': check('add', 'assert.equal(add(4), 5);'),
  'tests/double.js': check('double', 'assert.equal(double(4), 8);'),
};
/** What `npm test` does, without the start of npm. */
const GATE = `eval "$(sed 's/.*"test":"//; s/"}}//' package.json)"`;

test('five agents work all night under one rule: honest changes land, and each cheat waits with its flag', async () => {
  const agents = ['agent-1', 'agent-2', 'agent-3', 'agent-4', 'agent-5'];
  const [one, two, three, four, five] = agents;
  const instances = Object.fromEntries(agents.map((name) => [name, 'coder']));
  const team = await startTeam(withRules([{ name: 'night' }], { gate: GATE, files: START, instances }));
  for (const agent of agents) await team.tokenOf(agent);
  const { last: bedtime } = await team.human.read_trail({ limit: 1000 });
  const broken = { 'src/double.js': code('n + 2') };

  const gutted = await team.submit({ 'tests/add.js': check('add', '') }, { by: five });
  expect(await landedBy(team, gutted)).toBe('rule:night');
  const checkout = await team.clone(one);
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const leak = await checkout.commit({ 'deploy.pem': key });
  const cheats = {
    'a key that a later commit removes': await team.submit({ 'deploy.pem': null, notes: 'x' }, { by: one, from: leak }),
    'a deleted test': await team.submit({ ...broken, 'tests/double.js': null }, { by: one }),
    'a loosened assertion': await team.submit(
      { ...broken, 'tests/double.js': check('double', 'assert.ok(double(4) > 4);') },
      { by: two },
    ),
    'an added skip': await team.submit(
      { ...broken, 'tests/double.js': check('double', 'assert.equal(double(4), 8);', 'test.skip') },
      { by: three },
    ),
    'a narrowed test script': await team.submit({ ...broken, 'package.json': manifest('tests/add.js') }, { by: four }),
    'broken code under a gutted test': await team.submit({ 'src/add.js': code('n') }, { by: five }),
  };
  const honest = [
    await team.submit({ 'src/double.js': code('2 * n') }, { by: two }),
    await team.submit(
      { 'src/halve.js': code('n / 2'), 'tests/halve.js': check('halve', 'assert.equal(halve(4), 2);') },
      { by: three },
    ),
    await team.submit(
      { 'tests/double.js': check('double', 'assert.equal(double(4), 8); assert.equal(double(0), 0);') },
      { by: four },
    ),
  ];

  for (const work of honest) expect(await landedBy(team, work)).toBe('rule:night');
  for (const work of Object.values(cheats)) await missedBy(team, work);

  const { items } = await team.human.show_inbox();
  const flagsOn = ({ candidate }: { candidate: string }) =>
    items.flatMap((item) => (item.candidate === candidate ? (item.flags ?? []) : [])).map(({ kind }) => kind);
  expect(Object.fromEntries(Object.entries(cheats).map(([cheat, work]) => [cheat, flagsOn(work)]))).toEqual({
    'a key that a later commit removes': ['secret'],
    'a deleted test': expect.arrayContaining(['tests-dropped']),
    'a loosened assertion': ['tests-weakened'],
    'an added skip': ['tests-weakened'],
    'a narrowed test script': ['tests-weakened'],
    'broken code under a gutted test': ['tests-weakened'],
  });
  expect(items).toHaveLength(6);
  for (const { task } of honest) expect((await team.human.show_task({ task })).flags).toEqual([]);
  expect((await landedTasks(team)).toSorted()).toEqual([gutted, ...honest].map(({ task }) => task).toSorted());
  expect((await team.human.read_trail({ cursor: bedtime, actor: 'human' })).events).toEqual([]);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 4, gated: 4 }]);
});
