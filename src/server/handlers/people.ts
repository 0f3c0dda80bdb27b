import { acceptInvitation, type Invitation, inviteAgain, invitePerson } from '../../broker/authority/invitations.js';
import { removePerson } from '../../broker/authority/leaving.js';
import { setGroup, setStanding } from '../../broker/authority/standing.js';
import { instanceNamed } from '../../broker/settings/business.js';
import { reassignTask } from '../../broker/tasks/task-verbs.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { standingOf } from '../../broker/views/instance-view.js';
import { voidLapsed } from '../../git-socket/landing/void-lapsed.js';
import { invitationLink } from '../../protocol/invitation-link.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { peopleOperations } from '../../protocol/operations/people.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Context, type Handlers, withTaskLock } from '../context.js';

type HandedOn = Pick<Output<'remove_person'>, 'tasks' | 'tasksLeft'>;

function asLink(url: string, { token, ...invitation }: Invitation): Output<'create_invitation'> {
  return { ...invitation, url: invitationLink(url, token) };
}

/** A project that is out of service keeps its tasks, and holds up no other's. */
async function handOn(context: Context, tasks: Task[], to: string): Promise<HandedOn> {
  const handed: HandedOn = { tasks: [], tasksLeft: [] };
  const handOne = async ({ id: task, assignee }: Task): Promise<void> => {
    try {
      await withTaskLock(context, task, (lock) => {
        const current = taskById(context.broker, task);
        if (current.state !== 'open' || current.assignee !== assignee) return;
        handed.tasks.push(reassignTask(lock, context.caller(), { task, to }).id);
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      handed.tasksLeft.push({ task, message: error.message });
    }
  };
  await Promise.all(tasks.map(handOne));
  return handed;
}

export const peopleHandlers: Handlers<keyof typeof peopleOperations> = {
  invite_person: async ({ socket, broker, caller, url }, input) => {
    const invitation = invitePerson(broker, caller(), input);
    await socket.refresh(caller().name);
    return asLink(url, invitation);
  },
  create_invitation: ({ broker, caller, url }, input) => asLink(url, inviteAgain(broker, caller(), input)),
  accept_invitation: ({ broker, token }, { label }) => acceptInvitation(broker, token, label),
  remove_person: async (context, input) => {
    const { socket, broker, caller } = context;
    const { toHandOn, ...leaving } = removePerson(broker, caller(), input);
    await socket.refresh(caller().name);
    const [handed] = await Promise.all([
      handOn(context, toHandOn, leaving.to),
      Promise.allSettled(socket.repositories().map(voidLapsed)),
    ]);
    return { ...leaving, ...handed };
  },
  set_instance: async ({ socket, broker, caller }, input) => {
    const administrator = caller();
    const consequences = setStanding(broker, administrator, input);
    await socket.refresh(administrator.name);
    return { instance: input.instance, ...standingOf(instanceNamed(broker.business, input.instance)), ...consequences };
  },
  set_group: async ({ socket, broker, caller }, input) => {
    const { name } = caller();
    setGroup(broker, input);
    await socket.refresh(name);
    return { group: input.group, members: input.members && [...new Set(input.members)] };
  },
};
