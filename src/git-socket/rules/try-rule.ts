import { setImmediate } from 'node:timers/promises';
import { isOwnWork } from '../../broker/reviews/review-rules.js';
import { stoppedIn } from '../../broker/rules/rule-facts.js';
import { outlookOf } from '../../broker/rules/rule-outlook.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { authorsOf, type Task } from '../../broker/tasks/tasks.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { isProtected } from '../../protocol/protected-branch.js';
import type { Repository } from '../repository/repository.js';
import { measureChanges, measureRefused } from './measure-changes.js';

const DAY_MS = 86_400_000;

/** Judges the last round of each task as if the caller had set the rule before it was submitted. Newest first. */
export async function tryRule(
  repository: Repository,
  caller: Instance,
  { rule, branch = '*', limit }: Input<'try_rule'>,
): Promise<Output<'try_rule'>> {
  const { broker, project } = repository;
  const aims = broker
    .column<string>('SELECT DISTINCT "into" FROM tasks WHERE project = ?', project)
    .filter((into) => branch === '*' || isProtected({ protect: [branch] }, into));
  const sql = `SELECT * FROM tasks WHERE project = ? AND candidate NOT NULL AND "into" IN (SELECT value FROM json_each(?))
    ORDER BY seq DESC LIMIT ?`;
  const past = broker
    .all<Task>(sql, project, aims, limit)
    .map((task) => ({ task, round: latestRound(broker, task) }))
    .sort((one, other) => one.round.at.localeCompare(other.round.at));
  await measureRefused(repository);
  await measureChanges(
    repository,
    past.map(({ round }) => round),
  );

  const takenAt: number[] = [];
  const tasks: Output<'try_rule'>['tasks'] = [];
  for (const { task, round } of past) {
    const at = Date.parse(round.at);
    const stopped = stoppedIn(broker, task);
    const { misses, awaits } = outlookOf(broker, task, rule, {
      state: 'on',
      setBy: caller.name,
      ownWork: isOwnWork({ ...caller, person: true }, authorsOf(broker, task), projectNamed(broker, project)),
      // The rule might have come before the no.
      stoppedIn: stopped.filter((id) => id !== task.id),
      landedToday: takenAt.filter((earlier) => at - earlier < DAY_MS).length,
    });
    const taken = misses.length === 0;
    if (taken) takenAt.push(at);
    const unchecked = taken && awaits.some((what) => what === 'flags' || task.state !== 'landed');
    const rejected = stopped.includes(task.id);
    tasks.unshift({ task: task.id, title: task.title, state: task.state, taken, misses, unchecked, rejected });
    await setImmediate();
  }
  return { taken: takenAt.length, tasks };
}
