import type { Broker } from '../../broker/store/broker.js';
import { shareSlots } from '../../gate/planner.js';

/** A project whose queue is stuck keeps the others waiting no longer than this. */
const PATIENCE_MS = 5000;

interface Member {
  wake: () => void;
  /** Its runs on this machine, by what cancels each. */
  runs: Set<AbortController>;
  /** How many more it would start now, for someone who waits. */
  wanted: number;
  /** Its runs that nobody waits for, the first to go first. */
  yielding: AbortController[];
  /** Set while it has been woken for a place, and has not come for it. */
  lapse?: NodeJS.Timeout;
}

/** One project's dealings with the machine. */
export interface MachineSeat {
  /** How many of `wanted` runs may start now. It is woken when there is a place for more. */
  ask(wanted: number, yielding: AbortController[]): number;
  /** Whether there is a place that no project waits for. */
  hasSpare(): boolean;
  /** Counts a run until the answer is called, or for a short while after it has `ended`. */
  take(run: AbortController, ended: Promise<unknown>): () => void;
  leave(): void;
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Shares `maxGateRuns` among projects. A free place goes to the one with the fewest runs, and then to each in turn. */
export class MachineSlots {
  /** The one that started a run longest ago is first. */
  readonly #members = new Set<Member>();
  readonly #most: () => number | undefined;

  constructor(most: () => number | undefined) {
    this.#most = most;
  }

  join(wake: () => void): MachineSeat {
    const member: Member = { wake, runs: new Set(), wanted: 0, yielding: [] };
    this.#members.add(member);
    return {
      ask: (wanted, yielding) => this.#ask(member, wanted, yielding),
      hasSpare: () => this.#free() > this.#wanted(),
      take: (run, ended) => this.#take(member, run, ended),
      leave: () => {
        clearTimeout(member.lapse);
        this.#members.delete(member);
        this.#wakeAllBut(member);
      },
    };
  }

  #runs(): AbortController[] {
    return [...this.#members].flatMap(({ runs }) => [...runs]);
  }

  #free(): number {
    return (this.#most() ?? Infinity) - this.#runs().length;
  }

  #wanted(): number {
    return sum([...this.#members].map(({ wanted }) => wanted));
  }

  #ask(member: Member, wanted: number, yielding: AbortController[]): number {
    clearTimeout(member.lapse);
    const wantsFewer = wanted < member.wanted;
    Object.assign(member, { wanted, yielding, lapse: undefined });
    if (wantsFewer) this.#wakeAllBut(member);
    if (this.#most() === undefined) return wanted;
    this.#makeRoom();

    const members = [...this.#members];
    const claims = members.map(({ runs, wanted }) => ({ running: runs.size, wanted }));
    const shares = shareSlots(claims, Math.min(this.#free(), this.#wanted()));
    for (const [index, other] of members.entries()) if (other !== member && shares[index]) this.#offerTo(other);
    return shares[members.indexOf(member)] ?? 0;
  }

  #makeRoom(): void {
    const ending = this.#runs().filter(({ signal }) => signal.aborted).length;
    const short = this.#wanted() - this.#free() - ending;
    const idle = [...this.#members].flatMap(({ yielding, runs }) =>
      yielding.filter((run) => runs.has(run) && !run.signal.aborted),
    );
    if (this.#wanted() > 0) for (const run of idle.slice(0, Math.max(0, short))) run.abort();
  }

  #offerTo(member: Member): void {
    if (member.lapse) return;
    member.lapse = setTimeout(() => this.#ask(member, 0, member.yielding), PATIENCE_MS).unref();
    member.wake();
  }

  #take(member: Member, run: AbortController, ended: Promise<unknown>): () => void {
    member.runs.add(run);
    member.wanted = Math.max(0, member.wanted - 1);
    if (this.#members.delete(member)) this.#members.add(member);
    const free = (): void => {
      if (member.runs.delete(run)) this.#wakeAllBut(member);
    };
    void ended.then(() => setTimeout(free, PATIENCE_MS).unref());
    return free;
  }

  #wakeAllBut(member: Member): void {
    if (this.#most() === undefined) return;
    for (const other of this.#members) if (other !== member) other.wake();
  }
}

const machines = new WeakMap<Broker, MachineSlots>();

export function machineOf(broker: Broker): MachineSlots {
  const machine = machines.get(broker) ?? new MachineSlots(() => broker.business.file.maxGateRuns);
  machines.set(broker, machine);
  return machine;
}
