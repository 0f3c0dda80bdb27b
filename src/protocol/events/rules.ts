import { z } from 'zod';
import { candidateId, decisionId, taskId } from '../fields.js';
import { autoLandRule } from '../settings/rule-settings.js';
import { instance, kind, project, reason, words } from './event-kind.js';

const RULE = 'rule:NAME';
const ofRule = { project, rule: autoLandRule };
const ofRound = { project, task: taskId, candidate: candidateId, decision: decisionId };

/** The rules that approve. An approval itself is a `decision.resolved`. */
export const ruleEvents = {
  'rule.set': kind('A rule came into force, or an administrator made a lapsed one their own.', RULE, {
    ...ofRule,
    setBy: instance.describe("Whose approval it is; 'the operator' after a hand edit"),
  }),
  'rule.removed': kind('A rule left the business file, or gave way to another text.', RULE, ofRule),
  'rule.lapsed': kind('Whoever set a rule was revoked, or is no longer an administrator.', RULE, {
    ...ofRule,
    setBy: instance,
  }),
  'rule.suspended': kind('Someone asked to revert what a rule had landed.', RULE, {
    project,
    name: z.string(),
    task: taskId.describe('What the rule had landed'),
    reason: words,
  }),
  'rule.restored': kind('An administrator ended a suspension.', RULE, { project, name: z.string(), reason }),
  'rule.awaiting': kind('A rule will approve a merge once its gate is green and no flag is raised.', RULE, ofRound),
  'rule.declined': kind('A merge that had waited for a rule was put to its arbiter, or to people.', 'DECISION', {
    ...ofRound,
    reason: words,
  }),
  'rules.off': kind('All rules were switched off.', 'None', { reason }),
  'rules.on': kind('Rules were switched on again.', 'None', { reason }),
};
