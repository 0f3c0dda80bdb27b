import { randomUUID } from 'node:crypto';
import { checkAuthority, exercise } from '../broker/authority.js';
import type { Broker } from '../broker/broker.js';
import { type Instance, isNamedIn } from '../broker/business.js';
import { gateRunById } from '../broker/gate-runs.js';
import type { GateJob } from '../gate/gate-job.js';
import { gateRef } from '../git-socket/gate-refs.js';
import type { EnvValue } from '../protocol/gate-settings.js';
import type { GateRunId } from '../protocol/ids.js';
import type { Input, Output } from '../protocol/operations.js';
import { oneLine } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { type OpenRun, openRunsOf } from './open-run.js';

type Report = Input<'report_gate'>;

function openRunFor(broker: Broker, caller: Instance, run: GateRunId): OpenRun {
  checkAuthority(broker, caller, { action: 'gate.report', target: run });
  const { state, endedAt } = gateRunById(broker, run);
  const open = openRunsOf(broker).get(run);
  if (!open) {
    const why = endedAt ? `has ended as ${state}` : 'is not waiting for a report';
    throw new Refusal('gate-run-closed', `${run} ${why}.`);
  }
  const { reporters } = open.runner;
  if (isNamedIn(reporters, caller)) return open;
  throw new Refusal('not-reporter', `Only ${reporters.join(' or ')} can report on ${run}, and not ${caller.name}.`);
}

/** The open run, if the caller is carrying it out on the right commit. */
function heldRun(
  broker: Broker,
  caller: Instance,
  { run, commit, claim }: Pick<Report, 'run' | 'commit' | 'claim'>,
): OpenRun {
  const open = openRunFor(broker, caller, run);
  if (commit !== open.job.commit)
    throw new Refusal('report-mismatch', `${run} tests ${open.job.commit}, not ${commit}.`);
  if (open.runner.kind !== 'workers') return open;
  if (!open.claim || open.claim.id !== claim || open.claim.instance !== caller.name) {
    throw new Refusal('gate-run-claimed', `You hold no claim on ${run}. One lapses when its worker falls silent.`);
  }
  open.claim.heardAt = performance.now();
  return open;
}

/** A secret that is written out leaves the service only for reviewed code. Paths stay, for the sandbox to hide. */
function withoutSecrets<Holder extends { env?: Record<string, EnvValue> }>(holder: Holder): Holder {
  const blank = (value: EnvValue): EnvValue =>
    typeof value !== 'string' && 'value' in value && value.secret ? { value: '', secret: true } : value;
  const entries = holder.env && Object.entries(holder.env).map(([name, value]) => [name, blank(value)]);
  return { ...holder, env: entries && Object.fromEntries(entries) };
}

function jobForWorker({ gitDir: _gitDir, ...job }: GateJob): Omit<GateJob, 'gitDir'> {
  if (job.reviewed) return job;
  const gate = { ...withoutSecrets(job.gate), steps: job.gate.steps.map(withoutSecrets) };
  return { ...job, gate, steps: job.steps.map(withoutSecrets) };
}

export function claimGate(
  broker: Broker,
  caller: Instance,
  { run, pool, worker }: Input<'claim_gate'>,
): Output<'claim_gate'> {
  const open = openRunFor(broker, caller, run);
  const { runner } = open;
  if (runner.kind !== 'workers' || runner.pool !== pool) {
    throw new Refusal('report-mismatch', `${run} is not for the workers of the pool ${pool}.`);
  }
  if (open.claim) throw new Refusal('gate-run-claimed', `${open.claim.worker} holds ${run}.`);
  const now = performance.now();
  const claim = { id: randomUUID(), instance: caller.name, worker: oneLine(worker), madeAt: now, heardAt: now };
  open.setClaim(claim);
  open.note(`taken by the worker ${claim.worker}`);
  return { ...jobForWorker(open.job), ref: gateRef(run), claim: claim.id, silenceSeconds: runner.silenceSeconds };
}

export function appendGateLog(
  broker: Broker,
  caller: Instance,
  input: Input<'append_gate_log'>,
): Output<'append_gate_log'> {
  const open = heldRun(broker, caller, input);
  if (input.part === undefined || input.part > open.part) open.write(input.text);
  open.part = Math.max(open.part, input.part ?? -1);
  return { run: input.run, stop: open.cancel.aborted };
}

function requireWholeGreen({ job }: OpenRun, { run, steps, failedStep }: Report): void {
  const failed = failedStep ?? steps?.find(({ state }) => state === 'failed' || state === 'timeout')?.name;
  if (failed) throw new Refusal('report-mismatch', `The report on ${run} is green, and says that ${failed} failed.`);
  const missing = steps && job.steps.find((step) => !steps.some(({ name }) => name === step.name));
  if (missing) throw new Refusal('report-mismatch', `The report on ${run} is green, and leaves out ${missing.name}.`);
}

/** Ends the run, or takes it back from a worker that gave it up. Nothing in it waits, so only one report can win. */
export function reportGate(broker: Broker, caller: Instance, report: Report): OpenRun {
  const { run, commit, state, steps = [], log } = report;
  const open = heldRun(broker, caller, report);
  if (state === 'green') requireWholeGreen(open, report);
  exercise(broker, caller, { action: 'gate.report', target: run }, { commit, state, worker: open.claim?.worker });
  open.reported = true;
  if (log) open.write(log.endsWith('\n') ? log : `${log}\n`);

  if (state === 'cancelled') {
    if (open.claim) open.setClaim(undefined);
    else open.giveUp('unavailable', 'The outside CI cancelled the run.');
  } else if (state === 'red' || state === 'timeout') {
    const failed = steps.find((step) => step.state === 'failed' || step.state === 'timeout') ?? open.job.steps[0];
    open.end({ state, steps, failedStep: report.failedStep ?? failed?.name ?? null });
  } else {
    const cause = `${open.claim?.worker ?? caller.name}: ${oneLine(log ?? 'it gave no reason.').slice(0, 4000)}`;
    open.end({ state, steps, failedStep: null }, cause);
  }
  return open;
}
