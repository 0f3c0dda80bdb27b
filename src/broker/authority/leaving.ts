import { SERVICE } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { awaitedReviewers } from '../reviews/review-requests.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import { agentsOf, type Instance, instanceNamed } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { openTasks } from '../tasks/open-tasks.js';
import type { Task } from '../tasks/tasks.js';
import { instanceIn, presentInstance } from './audience.js';
import { editInstances, revokeInstance, writtenAs } from './instances.js';
import { liveTokensMadeBy } from './tokens.js';

type Leaving = Omit<Output<'remove_person'>, 'tasks' | 'tasksLeft'> & { toHandOn: Task[] };

const DROP_NOTICES = 'UPDATE messages SET ackedAt = ? WHERE recipient = ? AND sender = ? AND ackedAt IS NULL';

function requireMayLeave({ business }: Broker, caller: Instance, name: string): void {
  const refuse = (message: string, next: string): never => {
    throw new Refusal('invalid-request', message, { next });
  };
  if (!instanceNamed(business, name).person) refuse(`${name} is an agent.`, `Run: landgate instance revoke ${name}`);
  if (name === caller.name) refuse('You cannot remove yourself.', 'Ask another administrator.');
  const builtin = agentsOf(business, name).find((agent) => instanceNamed(business, agent).settings.builtin);
  if (builtin)
    refuse(`${name} owns ${builtin}, which is built in.`, `First run: landgate instance set ${builtin} --owner PERSON`);
}

/**
 * Ends all access at once, with no lock. Handing a task on needs its project's lock, so that is left to the caller.
 * The person stays in the business file: the record goes by name, and nobody else may inherit theirs.
 */
export function removePerson(broker: Broker, caller: Instance, input: Input<'remove_person'>): Leaving {
  const { instance, to = caller.name, reason } = input;
  const { business } = broker;
  requireMayLeave(broker, caller, instance);
  const agents = agentsOf(business, instance);
  const names = [instance, ...agents];
  if (names.includes(presentInstance(business, to).name))
    throw new Refusal('invalid-request', `${to} is leaving, and cannot take the tasks.`);

  const open = openTasks(broker);
  const toHandOn = open.filter(({ assignee }) => assignee && names.includes(assignee));
  for (const { project } of toHandOn) instanceIn(business, to, project);
  const reviews = open
    .filter((task) => awaitedReviewers(broker, task).some(({ name }) => names.includes(name)))
    .flatMap(({ candidate }) => candidate ?? []);
  const objections = open
    .map(({ id }) => id)
    .filter((id) =>
      latestVerdicts(broker, id).some(
        (given) => names.includes(given.instance) && given.verdict === 'changes' && !given.dismissedBy,
      ),
    );

  return broker.atomically(() => {
    const { tokens } = revokeInstance(broker, caller, { instance, reason });
    for (const name of names) broker.run(DROP_NOTICES, now(), name, SERVICE);
    editInstances(broker, (instances, { groups = {} }) => {
      Object.assign(writtenAs(instances, instance), { admin: false, left: true });
      for (const [group, members] of Object.entries(groups))
        groups[group] = members.filter((member) => !names.includes(member));
    });
    const madeForOthers = liveTokensMadeBy(broker, instance);
    return { instance, agents, tokens, madeForOthers, to, reviews, objections, toHandOn };
  });
}
