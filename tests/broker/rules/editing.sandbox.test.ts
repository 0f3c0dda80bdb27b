import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import { withRules } from './ruled-team.js';

test("edits of a branch's rules that wait together on the check of the sandbox all hold", async () => {
  const gate = { steps: [{ name: 'test', run: 'true' }], sandbox: 'bwrap' };
  const project = { branches: { main: { autoLand: [{ name: 'old' }] } } };
  const { human } = await startTeam(withRules([], { gate, project }));
  const main = { project: 'app', branch: 'main' };

  await Promise.all([
    human.remove_rule({ ...main, name: 'old' }),
    ...['one', 'two', 'three'].map((name) => human.set_rule({ ...main, rule: { name } })),
  ]);

  expect((await human.list_rules()).rules.map(({ rule }) => rule.name).toSorted()).toEqual(['one', 'three', 'two']);
});
