import { type AgentRun, liveAgentRuns } from '../broker/agents/agent-runs.js';
import { closeAgentRun, type Ending, stopAgentRun } from '../broker/agents/end-agent-run.js';
import { isListed } from '../broker/agents/launch-switches.js';
import { createToken, tokenById } from '../broker/authority/tokens.js';
import { passOnUnreadBlocks } from '../broker/messages/unread-blocks.js';
import { instanceNamed } from '../broker/settings/business.js';
import type { Broker } from '../broker/store/broker.js';
import { ANY_EVENT } from '../broker/store/changes.js';
import { ANY_MESSAGE } from '../broker/store/topics.js';
import type { Log } from '../git-socket/repository/log.js';
import { type AgentRunId, SERVICE } from '../protocol/ids.js';
import type { LaunchSettings } from '../protocol/settings/launch-settings.js';
import { Chore } from './chore.js';
import { runProgram } from './run-program.js';
import { Waker } from './waker.js';

const INTERRUPTED: Ending = { state: 'interrupted', reason: 'The service stopped.' };

interface Program {
  kill: AbortController;
  gone: Promise<void>;
  /** Set once its processes are gone. */
  ending?: Ending;
}

/** Keeps the processes in step with the record: starts what was launched, and kills what was ended. */
class Supervisor {
  readonly #broker: Broker;
  readonly #url: string;
  readonly #waker: Waker;
  readonly #programs = new Map<AgentRunId, Program>();
  readonly chore: Chore;

  constructor(broker: Broker, log: Log, url: string) {
    this.#broker = broker;
    this.#url = url;
    this.#waker = new Waker(broker);
    this.chore = new Chore('the supervisor of runs', log, () => this.#pass());
  }

  async stop(): Promise<void> {
    await this.chore.stop();
    const programs = [...this.#programs.values()];
    for (const { kill } of programs) kill.abort();
    await Promise.all(programs.map(({ gone }) => gone));
    for (const { id } of liveAgentRuns(this.#broker))
      closeAgentRun(this.#broker, id, this.#programs.get(id)?.ending ?? INTERRUPTED);
  }

  #pass(): void {
    const deadlines = liveAgentRuns(this.#broker).map((run) => this.#tend(run));
    const next = Math.min(...deadlines, this.#waker.wakeDue());
    passOnUnreadBlocks(this.#broker);
    if (Number.isFinite(next)) this.chore.wakeIn(Math.max(0, next - Date.now()));
  }

  /** Returns the time by which the run must be looked at again. */
  #tend(run: AgentRun): number {
    const broker = this.#broker;
    const program = this.#programs.get(run.id);
    if (program?.ending) {
      closeAgentRun(broker, run.id, program.ending);
      this.#programs.delete(run.id);
      return Number.POSITIVE_INFINITY;
    }
    const { launch } = broker.business.file;
    const deadline = Date.parse(run.startedAt) + 1000 * (launch?.timeoutSeconds ?? 0);
    const ending = this.#causeToEnd(run, deadline);
    if (launch && !ending) {
      if (!program) this.#start(run, launch);
      return deadline;
    }
    if (program) {
      stopAgentRun(broker, SERVICE, run.id, ending ?? INTERRUPTED);
      program.kill.abort();
    } else closeAgentRun(broker, run.id, ending ?? INTERRUPTED);
    return Number.POSITIVE_INFINITY;
  }

  #causeToEnd({ state, instance, role, token }: AgentRun, deadline: number): Ending | undefined {
    const broker = this.#broker;
    if (state !== 'running') return { state };
    if (!isListed(broker, instance)) return { state: 'ended', reason: `${instance} has left launch.instances.` };
    if (instanceNamed(broker.business, instance).role.name !== role)
      return { state: 'ended', reason: `${instance} no longer has the role ${role}.` };
    if (token && tokenById(broker, token).revokedAt) return { state: 'ended', reason: 'Its token was revoked.' };
    return Date.now() < deadline ? undefined : { state: 'timeout', reason: 'It ran past launch.timeoutSeconds.' };
  }

  #start(run: AgentRun, launch: LaunchSettings): void {
    const broker = this.#broker;
    const instance = instanceNamed(broker.business, run.instance);
    const token = broker.atomically(() => {
      const made = createToken(broker, SERVICE, instance, { label: run.id });
      broker.update<AgentRun>('runs', run.id, { token: made.id });
      return made.token;
    });
    const kill = new AbortController();
    const job = { home: broker.home, business: broker.business, launch, run, instance, token, url: this.#url };
    const gone = runProgram(job, kill.signal).then((ending) => {
      program.ending = kill.signal.aborted ? INTERRUPTED : ending;
      this.chore.wake();
    });
    const program: Program = { kill, gone };
    this.#programs.set(run.id, program);
  }
}

/** Call it before any request is served. `url` is where a program on this machine reaches the service. Returns the way to stop. */
export function superviseAgentRuns(broker: Broker, log: Log, url: string): () => Promise<void> {
  // The processes of a run die with their service, however that ends.
  for (const { id } of liveAgentRuns(broker)) closeAgentRun(broker, id, INTERRUPTED);
  const supervisor = new Supervisor(broker, log, url);
  const wake = (): void => supervisor.chore.wake();
  const listening = [ANY_EVENT, ANY_MESSAGE].map((topic) => broker.changes.listen(topic, wake));
  wake();
  return () => {
    for (const stopListening of listening) stopListening();
    return supervisor.stop();
  };
}
