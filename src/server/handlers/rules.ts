import { maySee } from '../../broker/authority/sight.js';
import { explainTask } from '../../broker/rules/explain-task.js';
import { listRules, requireRuleMaker } from '../../broker/rules/rule-book.js';
import { restoreRule, rulesAreOn, switchRules } from '../../broker/rules/stop-rules.js';
import { projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { rulesFor } from '../../broker/rules/rule-outlook.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { removeRule, setRule } from '../../git-socket/rules/edit-rules.js';
import { measureChanges } from '../../git-socket/rules/measure-changes.js';
import { tryRule } from '../../git-socket/rules/try-rule.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { ruleOperations } from '../../protocol/operations/rules.js';
import type { Handlers } from '../context.js';

function rulesOf(broker: Broker, project?: string): Output<'list_rules'> {
  return { on: rulesAreOn(broker), rules: listRules(broker, project && projectNamed(broker, project).name) };
}

export const ruleHandlers: Handlers<keyof typeof ruleOperations> = {
  list_rules: ({ broker, caller }, { project }) => {
    const { on, rules } = rulesOf(broker, project);
    const viewer = caller();
    return { on, rules: rules.filter((rule) => maySee(viewer, rule.project)) };
  },
  set_rule: async ({ socket, broker, caller }, input) => {
    requireRuleMaker(caller());
    const warnings = await setRule(socket, caller, input);
    return { ...rulesOf(broker, input.project), warnings };
  },
  remove_rule: async ({ socket, broker, caller }, input) => {
    requireRuleMaker(caller());
    await removeRule(socket, caller, input);
    return rulesOf(broker, input.project);
  },
  restore_rule: ({ broker, caller }, input) => {
    restoreRule(broker, requireRuleMaker(caller()).name, input);
    return rulesOf(broker, input.project);
  },
  switch_rules: ({ broker, caller }, input) => {
    switchRules(broker, requireRuleMaker(caller()).name, input);
    return rulesOf(broker);
  },
  try_rule: ({ socket, caller }, input) => tryRule(socket.repository(input.project), caller(), input),
  explain_task: async ({ socket, broker }, input) => {
    const task = taskById(broker, input.task);
    if (task.candidate && rulesFor(broker, task).length > 0)
      await measureChanges(socket.repository(task.project), [latestRound(broker, task)]);
    return explainTask(broker, taskById(broker, task.id));
  },
};
