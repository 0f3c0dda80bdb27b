import type { Broker } from '../../broker/broker.js';
import type { Business } from '../../broker/business.js';
import { type QueuedLanding, queueOf } from '../../broker/landings.js';
import { trailHead } from '../../broker/trail.js';
import { type CandidateId, type TaskId, taskOf } from '../../protocol/ids.js';

interface News {
  kind: string;
  subject: string | null;
  task: TaskId | null;
  branch: string | null;
}

/** What the gate's runs and the use of authority leave in the trail changes neither the order nor `checkLand`'s answer. */
const NEWS = `SELECT kind, events.subject, body ->> 'task' AS task, body ->> 'branch' AS branch
  FROM event_subjects CROSS JOIN events USING (seq)
  WHERE event_subjects.subject = ? AND event_subjects.seq > ? AND kind NOT GLOB 'gate.*' AND kind NOT GLOB 'action.*'`;

/**
 * A branch's queued landings, kept up to date from the trail, so that a step costs what has happened since the last one
 * and not what is waiting. No promise rests on it: `checkLand` runs again before a ref moves.
 */
export class Line {
  readonly #broker: Broker;
  readonly #project: string;
  readonly #branch: string;
  #ordered: QueuedLanding[] | undefined;
  #seenSeq: number;
  #seenBusiness: Business | undefined;
  #doubted: Set<TaskId> | 'all' = 'all';

  constructor(broker: Broker, project: string, branch: string) {
    this.#broker = broker;
    this.#project = project;
    this.#branch = branch;
    this.#seenSeq = trailHead(broker).seq;
  }

  landings(): QueuedLanding[] {
    this.#catchUp();
    this.#ordered ??= queueOf(this.#broker, this.#project, this.#branch);
    return this.#ordered;
  }

  /** The landings for which `checkLand` may have another answer than when this was last asked. */
  takeDoubted(): QueuedLanding[] {
    this.#catchUp();
    const doubted = this.#doubted;
    this.#doubted = new Set();
    if (doubted === 'all') return this.landings();
    if (doubted.size === 0) return [];
    return this.landings().filter(
      ({ task, stackedOn }) => doubted.has(task) || (stackedOn && doubted.has(taskOf(stackedOn))),
    );
  }

  doubtAll(): void {
    this.#doubted = 'all';
  }

  #catchUp(): void {
    const broker = this.#broker;
    if (this.#seenBusiness !== broker.business) this.doubtAll();
    this.#seenBusiness = broker.business;
    const landed = new Set<TaskId | null>();
    for (const news of broker.all<News>(NEWS, this.#project, this.#seenSeq)) {
      if (news.kind === 'landing.landed') landed.add(news.task);
      else this.#hear(news);
    }
    this.#seenSeq = trailHead(broker).seq;
    if (landed.size > 0) this.#ordered = this.#ordered?.filter(({ task }) => !landed.has(task));
  }

  #hear({ kind, subject, task, branch }: News): void {
    if (kind.startsWith('landing.') || kind.startsWith('task.')) this.#ordered = undefined;
    if (['landing.queued', 'branch.paused', 'branch.resumed'].includes(kind)) return;
    if (kind.startsWith('branch.') && branch === this.#branch) this.doubtAll();
    const about = task ?? (subject?.startsWith('T-') ? taskOf(subject as CandidateId) : null);
    if (about && this.#doubted !== 'all') this.#doubted.add(about);
  }
}
