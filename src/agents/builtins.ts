import type { Decision } from '../broker/decisions/decisions.js';
import { LOOK_AGAIN_MS } from '../broker/decisions/waiting-for-checks.js';
import { notify, waitingMessages } from '../broker/messages/messages.js';
import { type Business, peopleOf } from '../broker/settings/business.js';
import { isOutage, outageOf } from '../broker/settings/outages.js';
import type { Broker } from '../broker/store/broker.js';
import { ANY_EVENT } from '../broker/store/changes.js';
import { ANY_MESSAGE } from '../broker/store/topics.js';
import { taskById } from '../broker/tasks/tasks.js';
import type { Log } from '../git-socket/repository/log.js';
import { type Call, Refusal } from '../protocol/client.js';
import { SERVICE, type TaskId } from '../protocol/ids.js';
import { arbitrate, decisionsAwaiting } from './builtin-arbiter.js';
import { carry, stepDue, tasksNear } from './builtin-merge-gate.js';
import { Chore } from './chore.js';

const MESSAGES_AT_ONCE = 500;

/** Operations as one instance, through the same checks as any caller's. */
type CallAs = (instance: string) => Call;

async function refusalOf(step: Promise<unknown>): Promise<Refusal | undefined> {
  try {
    await step;
    return undefined;
  } catch (error) {
    // A full disk, or a project that cannot answer, says nothing about the step, so the pass is tried again.
    if (error instanceof Refusal && error.code !== 'disk-full' && !isOutage(error)) return error;
    throw error;
  }
}

/** Plays the instances marked `builtin`. What is due is read from the record each time, so a restart loses nothing. */
class Builtins {
  readonly #broker: Broker;
  readonly #callAs: CallAs;
  /** Tasks on which a refusal changed nothing. Each waits for a new request or a new business file. */
  readonly #stuck = new Map<TaskId, Business>();
  /** Each project has a chore of its own, so that a wait for its lock holds up no other. Null is for the rest. */
  readonly #chores = new Map<string | null, Chore>();
  readonly #log: Log;

  constructor(broker: Broker, log: Log, callAs: CallAs) {
    this.#broker = broker;
    this.#log = log;
    this.#callAs = callAs;
  }

  /** Reads the messages, and wakes the chore of each project in which something may be due. */
  async play(): Promise<void> {
    for (const name of this.#names()) await this.#readMessages(name);
    for (const project of new Set(this.#dueSteps().map((step) => step.project))) {
      const chore = this.#chores.get(project) ?? new Chore('a built-in instance', this.#log, () => this.#act(project));
      this.#chores.set(project, chore);
      chore.wake();
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#chores.values()].map((chore) => chore.stop()));
  }

  #names(): string[] {
    return [...this.#broker.business.instances.values()].flatMap(({ name, settings }) =>
      settings.builtin ? name : [],
    );
  }

  #dueSteps(): { project: string | null; hasDeadline?: boolean; act(): Promise<void> }[] {
    const broker = this.#broker;
    return this.#names().flatMap((name) => [
      ...decisionsAwaiting(broker, name).map((decision) => ({
        project: decision.task && taskById(broker, decision.task).project,
        hasDeadline: true,
        act: () => this.#arbitrate(name, decision),
      })),
      ...tasksNear(broker, name).map((task) => ({
        project: taskById(broker, task).project,
        act: () => this.#carry(name, task),
      })),
    ]);
  }

  /** A fault in one step holds up no other. It is thrown once the rest are done, so that the pass is tried again. */
  async #act(project: string | null): Promise<void> {
    // The event that ends an outage brings the next pass.
    if (project && outageOf(this.#broker, project)) return;
    const faults: unknown[] = [];
    for (const step of this.#dueSteps()) {
      if (step.project !== project) continue;
      if (step.hasDeadline) this.#chores.get(project)?.wakeIn(LOOK_AGAIN_MS);
      await step.act().catch((fault: unknown) => {
        if (fault instanceof Refusal && isOutage(fault)) throw fault;
        faults.push(fault);
      });
    }
    if (faults.length > 0) throw faults[0];
  }

  async #readMessages(name: string): Promise<void> {
    const call = this.#callAs(name);
    const next = (): ReturnType<typeof waitingMessages> => waitingMessages(this.#broker, name, MESSAGES_AT_ONCE);
    for (let messages = next(); messages.length > 0; messages = next()) {
      for (const { id, from, class: kind, task, decision } of messages) {
        if (kind !== 'REQUEST') continue;
        if (task) this.#stuck.delete(task);
        if (from === SERVICE || decision) continue;
        const body = `${name} is played by the service, and cannot act on a message. Ask a person.`;
        await refusalOf(call('send_message', { to: from, class: 'BLOCK', body, replyTo: id }));
      }
      await call('receive_messages', { ack: messages.map(({ id }) => id), limit: 1 });
    }
  }

  async #arbitrate(name: string, decision: Decision): Promise<void> {
    const call = this.#callAs(name);
    const refusal = await refusalOf(arbitrate(this.#broker, call, decision));
    if (refusal && refusal.code !== 'decision-resolved')
      await refusalOf(call('pass_decision', { decision: decision.id, reason: refusal.message }));
  }

  async #carry(name: string, task: TaskId): Promise<void> {
    const broker = this.#broker;
    if (this.#stuck.get(task) === broker.business) return;
    const step = stepDue(broker, name, task);
    const refusal = step && (await refusalOf(carry(broker, this.#callAs(name), name, task)));
    if (!refusal || refusal.code === 'candidate-changed' || stepDue(broker, name, task) !== step) return;
    this.#stuck.set(task, broker.business);
    const body = `${name} cannot ${step} ${task}: ${refusal.code}: ${refusal.message} Mend that, then: landgate retry ${task}`;
    notify(broker, peopleOf(broker.business), 'BLOCK', body, { task, code: refusal.code });
  }
}

/** Returns the way to stop. */
export function playBuiltins(broker: Broker, log: Log, callAs: CallAs): () => Promise<void> {
  const builtins = new Builtins(broker, log, callAs);
  const chore = new Chore('a built-in instance', log, () => builtins.play());
  const wake = (): void => chore.wake();
  const listening = [ANY_EVENT, ANY_MESSAGE].map((topic) => broker.changes.listen(topic, wake));
  wake();
  return async () => {
    for (const stopListening of listening) stopListening();
    await chore.stop();
    await builtins.stop();
  };
}
