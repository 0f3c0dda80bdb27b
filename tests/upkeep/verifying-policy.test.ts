import { expect, test } from 'vitest';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { APP, landedBy, missedBy, withRules } from '../broker/rules/ruled-team.js';
import { startTeam } from '../support/team.js';
import { copyOfHome, editRecord } from './record-editing.js';

const set = (kind: string, subject: string, field: string, value: string) =>
  `UPDATE events SET body = json_set(body, '$.${field}', ${value}) WHERE kind = '${kind}' AND subject = '${subject}';`;
const approval = (field: string, value: string) => set('decision.resolved', 'D-1', field, value);
const hide = (kind: string) => `UPDATE events SET kind = 'x' WHERE kind = '${kind}';`;

test("verify holds a rule's approval, and a landing's runs, against the policy in the trail", async () => {
  const gate = {
    steps: [{ name: 'lint', run: 'true', paths: ['src'] }],
    jobs: [{ name: 'api', inputs: ['api'], steps: [{ name: 'api', run: 'true' }] }],
  };
  const rule = { name: 'docs', paths: ['docs'], maxLines: 5 };
  const team = await startTeam(withRules([rule], { gate, files: { 'api/a': '' } }));
  const { human } = team;
  await human.switch_rules({ on: false });
  await human.switch_rules({ on: true });
  await landedBy(team, await team.submit({ 'docs/a': 'a' }));
  const code = await team.submit({ 'src/b': 'b', 'api/b': 'b' });
  await missedBy(team, code);
  await human.approve_task({ candidate: code.candidate });
  await landedBy(team, code);
  // What held at the time counts, and not what holds now.
  await human.set_rule({ ...APP, rule: { name: 'docs', paths: ['notes'] } });
  await human.set_project({ ...APP, settings: { gate: { steps: [{ name: 'all', run: 'true' }] } } });
  await human.switch_rules({ on: false });
  await team.stop();
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 2, gated: 1 }]);

  const asRule = `UPDATE events SET actor = 'rule:docs', body = json_set(body, '$.rule', json('${JSON.stringify(rule)}'),
    '$.facts', (SELECT body -> 'facts' FROM events WHERE kind = 'decision.resolved' AND subject = 'D-1'))
    WHERE kind = 'decision.resolved' AND subject = 'D-2'`;
  const forgeries: [string, RegExp][] = [
    [approval('rule.maxLines', '500'), /rule:docs approves D-1, but the trail has no rule docs with that text/],
    [approval('facts', 'NULL'), /gives no facts/],
    [approval('facts.lines', '6'), /did not hold \(maxLines\)/],
    [approval('facts.flags', `json_array('secret')`), /did not hold \(flags\)/],
    [approval('facts.setBy', `'cto'`), /cto had not set the rule docs/],
    [hide('rules.on'), /did not hold \(state\)/],
    [asRule, /^L-2 put .* but the rule docs did not hold \(paths\)/],
    [set('landing.landed', 'L-2', 'run', 'NULL'), /^L-2 put .* but the step lint had to run/],
    [set('landing.landed', 'L-2', 'jobRuns', 'json_array()'), /^L-2 put .* but the job api had to run/],
    ['DELETE FROM rule_stops', /^The rule docs of app is in force for human in the record/],
  ];
  for (const [sql, message] of forgeries) {
    const { folder } = copyOfHome(team.home.root);
    editRecord(folder, sql, { forge: true });
    await expect(verifyHome(folder), sql).rejects.toMatchObject({
      code: 'verify-failed',
      message: expect.stringMatching(message),
    });
  }
});
