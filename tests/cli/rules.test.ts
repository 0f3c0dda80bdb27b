import { expect, test } from 'vitest';
import { landedBy, missedBy, withRules } from '../broker/rules/ruled-team.js';
import { agentOf } from '../mcp/in-process.js';
import { Shell } from '../support/cli.js';
import { startTeam } from '../support/team.js';

test('a person tries, sets, explains and stops a rule at a terminal, and an agent reads the same', async () => {
  const team = await startTeam(withRules([]));
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const human = new Shell({ cwd: team.root, env });
  const [docs, code] = [await team.submit({ 'docs/a': 'a\n' }), await team.submit({ 'src/\x1b[2Jb': 'b\n' })];
  const bounds = '--path docs --path *.md --max-lines 40 --max-files 3 --author coder --per-day 9'.split(' ');

  expect(await human.landgate('rules', 'try', 'app', ...bounds)).toMatch(/T-2 .* no: .*T-1 .* yes.*taken 1 of 2/s);
  expect(await human.refusal('rules', 'set', 'app', 'docs', '--per-day', '0')).toMatchObject({
    code: 'invalid-request',
    message: expect.stringContaining('perDay'),
  });
  expect(await human.landgate('rules', 'set', 'app', 'docs', ...bounds)).toMatch(
    /app +docs +on +human .* paths docs, \*\.md; up to 40 lines; up to 3 files; by coder; 9 a day/,
  );

  expect(await landedBy(team, docs)).toBe('rule:docs');
  await missedBy(team, code);
  expect(await human.landgate('explain', 'T-1')).toMatch(/^rule:docs approved T-1\/1 in D-1.*paths:? +docs\/a/s);
  const explained = await human.landgate('explain', 'T-2');
  expect(explained).toContain("outside the rule's paths. (paths)");
  expect(explained).not.toContain('\x1b');
  expect(await human.landgate('trail', '--actor', 'rule:docs')).toContain('decision.resolved');

  await human.landgate('rules', 'off', '--reason', 'Release day.');
  expect(await human.landgate('rules', 'list')).toMatch(/docs +off.*Release day.*landgate rules on/s);
  const agent = await agentOf(team, 'coder', 'all');
  expect(await agent.use('list_rules')).toMatchObject({ on: false, rules: [{ state: 'off', landed: 1 }] });
  expect(await agent.use('explain_task', { task: 'T-2' })).toMatchObject({ outcome: 'not-taken' });
  await team.human.resolve_decision({ decision: 'D-2', choice: 'no' });
  expect(await human.landgate('rules', 'try', 'app')).toContain('someone refused, sent back or reverted: T-2');
  expect(await agent.use('try_rule', { project: 'app', rule: { name: 'all' } })).toMatchObject({ taken: 2 });
  expect(agent.toolNames.filter((name) => /_rules?$/.test(name))).toEqual(['list_rules', 'try_rule']);

  await human.landgate('rules', 'remove', 'app', 'docs');
  expect(await human.landgate('rules', 'on')).toContain('There is no rule.');
  expect(await human.landgate('verify', '--home', team.home.root)).toContain('1 landing');
});
