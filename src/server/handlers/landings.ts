import { projectsSeenBy } from '../../broker/authority/sight.js';
import { decisionById } from '../../broker/decisions/decisions.js';
import { worstRun } from '../../broker/gates/candidate-runs.js';
import { gateRunById } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { decisionConsumed } from '../../broker/landing/land-rules.js';
import { hasEnded, type Landing, landingById } from '../../broker/landing/landings.js';
import { cancelLanding } from '../../broker/landing/refuse-landing.js';
import { retryLanding } from '../../broker/landing/retry-landing.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { seqOf } from '../../broker/store/paging.js';
import { roundNamed } from '../../broker/tasks/rounds.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { gateRunView } from '../../broker/views/gate-run-view.js';
import { landingView } from '../../broker/views/landing-view.js';
import { gateLogPath } from '../../gate/gate-log.js';
import { searchLog } from '../../gate/search-log.js';
import { requestLanding } from '../../git-socket/landing/under-lock.js';
import { explainGate } from '../../git-socket/queue/explain-gate.js';
import { queueView } from '../../git-socket/queue/queue-view.js';
import { tryGate } from '../../git-socket/queue/try-gate.js';
import type { GateRunId, LandingId } from '../../protocol/ids.js';
import type { landingOperations } from '../../protocol/operations/landings.js';
import { Refusal } from '../../protocol/refusal.js';
import { type Context, type Handlers, withTaskLock } from '../context.js';
import { logPage } from '../log-page.js';
import { type Waiting, waitUntil, waitWith } from '../waiting.js';

async function awaitLanding(context: Context, waiting: Waiting, id: LandingId): Promise<Landing> {
  await waitUntil(context, waiting, id, () => hasEnded(landingById(context.broker, id)));
  return landingById(context.broker, id);
}

async function awaitRun(context: Context, waiting: Waiting, id: GateRunId): Promise<GateRun> {
  await waitUntil(context, waiting, id, () => gateRunById(context.broker, id).endedAt !== null);
  return gateRunById(context.broker, id);
}

export const landingHandlers: Handlers<keyof typeof landingOperations> = {
  land_work: async (context, input) => {
    const { socket, broker, caller } = context;
    const { task, decision } = input;
    const repository = socket.repository(taskById(broker, task).project);
    const { landing: queued, joined } = await requestLanding(repository, { lander: caller().name, task, decision });
    if (!input.wait) return landingView(queued);
    const landing = await awaitLanding(context, input, queued.id);
    if (landing.refusal) throw Refusal.from({ ...landing.refusal, landing: landing.id });
    if (joined && landing.commit) throw decisionConsumed(decisionById(broker, landing.decision), landing.commit);
    return landingView(landing);
  },
  show_landing: async (context, input) => landingView(await awaitLanding(context, input, input.landing)),
  cancel_landing: (context, { landing, reason }) =>
    withTaskLock(context, landingById(context.broker, landing).task, (lock) =>
      landingView(cancelLanding(lock, context.caller(), landing, reason)),
    ),
  retry_landing: (context, input) =>
    withTaskLock(context, input.task, (lock) => retryLanding(lock, context.caller(), input)),
  show_queue: async ({ socket, broker, caller }, { project }) => {
    await socket.patrol();
    const names = project ? [project] : projectsSeenBy(broker.business, caller());
    return { projects: names.map((name) => queueView(broker, projectNamed(broker, name), socket.queue(name))) };
  },
  try_gate: async (context, input) => {
    const { socket, broker, caller } = context;
    const project = input.candidate
      ? taskById(broker, roundNamed(broker, input.candidate).task).project
      : input.project;
    if (!project) throw new Refusal('invalid-request', 'try_gate: name a project or a candidate.');
    const asked = await tryGate(socket.repository(project), socket.queue(project), caller(), input);
    await waitWith(context, input, async (signal) => {
      for (const { id } of asked)
        await broker.changes.until(id, () => gateRunById(broker, id).endedAt !== null, signal);
    });
    const runs = asked.map(({ id }) => gateRunById(broker, id));
    return { ...gateRunView(worstRun(runs) as GateRun), runs: runs.map(gateRunView) };
  },
  explain_gate: ({ socket, broker }, input) => {
    const candidate = roundNamed(broker, input.candidate);
    const { project } = taskById(broker, candidate.task);
    return explainGate(socket.repository(project), socket.queue(project), candidate);
  },
  show_gate_run: async (context, input) => gateRunView(await awaitRun(context, input, input.run)),
  read_gate_log: async (context, input) => {
    const { broker } = context;
    const { run, search } = input;
    if (!search) return logPage(context, input, () => gateRunById(broker, run));
    const { state } = gateRunById(broker, run);
    const from = seqOf(input.cursor) ?? 1;
    const { text, next } = await searchLog(gateLogPath(broker.home, run), { ...input, search, from });
    return { run, state, text, cursor: next ? String(next) : null };
  },
};
