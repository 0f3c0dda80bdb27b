import { randomUUID } from 'node:crypto';
import { checkAuthority, exercise } from '../broker/authority/authority.js';
import { isNamedIn } from '../broker/authority/is-named-in.js';
import { gateRunById } from '../broker/gates/gate-history.js';
import type { Instance } from '../broker/settings/business.js';
import { removalsOf } from '../broker/settings/retire-project.js';
import type { Broker } from '../broker/store/broker.js';
import type { GateJob } from '../gate/gate-job.js';
import { readJunit } from '../gate/reports/junit-xml.js';
import { gateRef } from '../git-socket/repository/gate-refs.js';
import type { GateRunId } from '../protocol/ids.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { oneLine } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import type { EnvValue } from '../protocol/settings/gate-settings.js';
import { type OpenGateRun, openRunsOf } from './open-run.js';
import { type PresentWorker, rosterOf } from './roster.js';
import { judgeOutsideRed, rulingOn } from './sent-tests.js';

type Report = Input<'report_gate'>;

function openRunFor(broker: Broker, caller: Instance, run: GateRunId): OpenGateRun {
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
function claimedRun(
  broker: Broker,
  caller: Instance,
  { run, commit, claim }: Pick<Report, 'run' | 'commit' | 'claim'>,
): OpenGateRun {
  const open = openRunFor(broker, caller, run);
  if (commit !== open.job.commit)
    throw new Refusal('report-mismatch', `${run} tests ${open.job.commit}, not ${commit}.`);
  if (open.runner.kind !== 'workers') return open;
  if (!open.claim || open.claim.id !== claim || open.claim.holder.instance !== caller.name) {
    throw new Refusal('gate-run-claimed', `You hold no claim on ${run}. One lapses when its worker falls silent.`);
  }
  open.claim.heardAt = performance.now();
  open.claim.holder.heardAt = open.claim.heardAt;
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

export function announceWorker(broker: Broker, caller: Instance, input: Input<'announce_worker'>): PresentWorker {
  checkAuthority(broker, caller, { action: 'gate.report', target: input.pool });
  return rosterOf(broker).meet(caller.name, input);
}

/** A worker that does not know of these would give a job the whole tree, or let a step use what it likes. */
function abilitiesFor({ job, gate }: GateJob): string[] {
  return [...(job ? ['jobs'] : []), ...(gate.limits ? ['limits'] : [])];
}

export function claimGate(broker: Broker, caller: Instance, input: Input<'claim_gate'>): Output<'claim_gate'> {
  const { run, pool } = input;
  const open = openRunFor(broker, caller, run);
  const { runner } = open;
  if (runner.kind !== 'workers' || runner.pool !== pool) {
    throw new Refusal('report-mismatch', `${run} is not for the workers of the pool ${pool}.`);
  }
  const holder = rosterOf(broker).meet(caller.name, input);
  if (open.claim) throw new Refusal('gate-run-claimed', `${open.claim.holder.worker} holds ${run}.`);
  const lacking = abilitiesFor(open.job).find((ability) => !input.abilities.includes(ability));
  if (lacking && !open.unable.has(holder.key))
    passOn(open, holder, `Its version of Landgate does not know the gate's ${lacking}. Upgrade it.`);
  if (open.unable.has(holder.key)) {
    open.offerWasted = true;
    open.wake();
    // A worker rests after this code, and leaves the next offer to the others.
    throw new Refusal('report-mismatch', `${run} is for another worker: ${holder.worker} could not carry it out.`, {
      next: 'See the cause with: landgate worker list',
    });
  }
  const now = performance.now();
  const claim = { id: randomUUID(), holder, madeAt: now, heardAt: now };
  open.setClaim(claim);
  open.note(`taken by the worker ${holder.worker}`);
  const { silenceSeconds } = runner;
  const removals = removalsOf(broker, open.job.project);
  return { ...jobForWorker(open.job), ref: gateRef(run), claim: claim.id, silenceSeconds, removals };
}

export function appendGateLog(
  broker: Broker,
  caller: Instance,
  input: Input<'append_gate_log'>,
): Output<'append_gate_log'> {
  const open = claimedRun(broker, caller, input);
  if (input.part === undefined || input.part > open.part) open.write(input.text);
  open.part = Math.max(open.part, input.part ?? -1);
  return { run: input.run, stop: open.cancel.aborted };
}

export async function reportTests(
  broker: Broker,
  caller: () => Instance,
  input: Input<'report_tests'>,
): Promise<Output<'report_tests'>> {
  const { run, step, part, junit, tests = [], problem } = input;
  claimedRun(broker, caller(), input);
  const read = junit === undefined ? [] : await readJunit([junit]).catch((error: Error) => error);
  const open = claimedRun(broker, caller(), input);
  if (Array.isArray(read)) return { run, step, ...open.tests.add(step, part, [...tests, ...read], problem) };
  // It is noted and not refused, so that the step's other parts cannot pass for its whole report.
  const why = read?.message ?? 'it is not a JUnit report';
  return { run, step, ...open.tests.add(step, part, [], { state: 'unreadable', why }) };
}

/** No runner's word is taken for it that a quarantine excuses a step. */
function requireExcused({ job, tests }: OpenGateRun, { run, steps = [] }: Report): void {
  const reports = tests.reports({ steps });
  const step = steps.find(({ name, state }) => state === 'quarantined' && !rulingOn(job, reports, name).excused);
  if (step) throw new Refusal('report-mismatch', `By the tests sent for ${run}, no quarantine excuses ${step.name}.`);
}

function requireWholeGreen({ job }: OpenGateRun, { run, steps, failedStep }: Report): void {
  const failed = failedStep ?? steps?.find(({ state }) => state === 'failed' || state === 'timeout')?.name;
  if (failed) throw new Refusal('report-mismatch', `The report on ${run} is green, and says that ${failed} failed.`);
  const missing = steps && job.steps.find((step) => !steps.some(({ name }) => name === step.name));
  if (missing) throw new Refusal('report-mismatch', `The report on ${run} is green, and leaves out ${missing.name}.`);
}

/** What one worker lacks, another may have, so the run goes back on offer. */
function passOn(open: OpenGateRun, holder: PresentWorker, cause: string): void {
  holder.problem = { run: open.job.run, project: open.job.project, cause };
  open.unable.set(holder.key, `${holder.worker}: ${cause}`);
  open.note(`the worker ${holder.worker} could not carry out the run`);
  open.setClaim(undefined);
}

/** Ends the run, or takes it back from a worker that did not. Nothing in it waits, so only one report can win. */
export function reportGate(broker: Broker, caller: Instance, report: Report): OpenGateRun {
  const { run, commit, state, steps = [], log } = report;
  const open = claimedRun(broker, caller, report);
  const holder = open.claim?.holder;
  if (state === 'green') requireWholeGreen(open, report);
  requireExcused(open, report);
  exercise(broker, caller, { action: 'gate.report', target: run }, { commit, state, worker: holder?.worker });
  open.reported = true;
  if (log) open.write(log.endsWith('\n') ? log : `${log}\n`);

  if (state === 'cancelled') {
    if (open.claim) open.setClaim(undefined);
    else open.giveUp('unavailable', 'The outside CI cancelled the run.');
  } else if (state === 'unavailable') {
    const cause = oneLine(log ?? 'it gave no reason.').slice(0, 4000);
    if (holder) passOn(open, holder, cause);
    else open.end({ state, steps, failedStep: null }, `${caller.name}: ${cause}`);
  } else {
    if (holder?.problem?.project === open.job.project) holder.problem = null;
    const failed = steps.find((step) => step.state === 'failed' || step.state === 'timeout') ?? open.job.steps[0];
    const ending = { state, steps, failedStep: state === 'green' ? null : (report.failedStep ?? failed?.name ?? null) };
    const reports = open.tests.reports(ending);
    const isOutsideRed = !holder && state === 'red';
    open.end({ ...(isOutsideRed ? judgeOutsideRed(open.job, ending, reports, open) : ending), reports });
  }
  return open;
}
