import type { VNode } from 'preact';
import { whoIsWanted } from '../../protocol/missing-review.js';
import { failedPart } from '../../protocol/failed-part.js';
import { printable } from '../../protocol/plain-text.js';
import { standingVerdicts } from '../../protocol/standing-verdicts.js';
import type { DecisionView, GateRunView, LandingView, TaskView } from '../../protocol/views.js';
import { Mark, toneOf } from '../parts/badge.js';
import { Ago, Commit, IdLink, Prose } from '../parts/inline.js';
import { FailureLines, LogTail } from '../parts/log.js';
import { href } from '../route.js';
import { RuleCheck } from '../rules/rule-check.js';
import { count, duration, secondsBetween } from '../wording.js';
import { JobChecks } from './job-checks.js';
import { Verdict } from './verdicts.js';

const GATE_STATES: Record<GateRunView['state'], string> = {
  waiting: 'The gate waits for a slot',
  running: 'The gate is running',
  green: 'The gate passed',
  red: 'The gate failed',
  timeout: 'The gate ran out of time',
  unavailable: 'The gate could not be run',
  cancelled: 'The gate run was cancelled',
};

function GateCheck({ gate }: { gate: GateRunView }): VNode {
  const flaky = gate.steps.filter((step) => step.state === 'flaky').map((step) => step.name);
  const isExcused = gate.state === 'green' && gate.steps.some((step) => step.state === 'quarantined');
  return (
    <li>
      <Mark tone={toneOf(gate.state)} />
      <div class="grow">
        <strong>{GATE_STATES[gate.state]}</strong>
        {gate.failedStep && ` at ${printable(failedPart(gate))}`}
        {isExcused && ', but for tests in quarantine'}
        {flaky.length > 0 && `, with a retry of ${printable(flaky.join(', '))}`}{' '}
        <span class="soft">
          {gate.startedAt && gate.endedAt && `${duration(secondsBetween(gate.startedAt, gate.endedAt))} · `}
          <IdLink id={gate.run} />
        </span>
        {gate.failureLines ? (
          <FailureLines text={gate.failureLines} />
        ) : (
          gate.logTail && <LogTail text={gate.logTail} />
        )}
      </div>
    </li>
  );
}

/** The verdicts in force and the gate's result, for a task's latest round. */
export function Checks({ task, decision }: { task: TaskView; decision?: DecisionView }): VNode {
  const open = task.state === 'open';
  return (
    <ul class="checks">
      {standingVerdicts(task).map((verdict) => (
        <Verdict
          key={verdict.instance + verdict.at}
          verdict={verdict}
          blocks={task.verdicts.includes(verdict) ? task : undefined}
        />
      ))}
      {open &&
        task.missingReviews.map((rule) => (
          <li>
            <Mark tone="plain" icon="clock" />
            <div class="grow">
              Needs {count(rule.count, 'approval')} from {whoIsWanted(rule)}
            </div>
          </li>
        ))}
      {task.verdicts.length + task.missingReviews.length === 0 && (
        <li>
          <Mark tone="plain" />
          <div class="grow">No review rule applies</div>
        </li>
      )}
      {task.gate ? (
        <GateCheck gate={task.gate} />
      ) : (
        <li>
          <Mark tone="plain" icon={open ? 'clock' : 'dot'} />
          <div class="grow">{open ? 'The gate has not run yet; it runs before the change lands' : 'No gate run'}</div>
        </li>
      )}
      <RuleCheck task={task.task} />
      <JobChecks task={task} />
      {decision && decision.state !== 'open' && <DecisionCheck decision={decision} />}
      {task.landing && <LandingCheck landing={task.landing} />}
    </ul>
  );
}

function DecisionCheck({ decision }: { decision: DecisionView }): VNode {
  const { id, state, revokedBy, resolvedBy, reason, waiveGate } = decision;
  return (
    <li>
      <Mark tone={toneOf(state)} />
      <div class="grow">
        <strong>{state === 'void' ? 'The service' : (revokedBy ?? resolvedBy)}</strong>{' '}
        {state === 'consumed' ? 'approved' : state === 'void' ? 'voided' : state} the decision <IdLink id={id} />
        {waiveGate && ' and waived the gate'}
        {(waiveGate ?? reason) && <Prose text={waiveGate ?? reason ?? ''} />}
      </div>
    </li>
  );
}

function LandingCheck({ landing }: { landing: LandingView }): VNode {
  const { refusal, commit, endedAt } = landing;
  return (
    <li>
      <Mark tone={endedAt ? toneOf(landing.state) : 'busy'} />
      <div class="grow">
        {commit && endedAt && (
          <>
            <strong>Landed</strong> on {printable(landing.branch)} as <Commit id={commit} />{' '}
            <span class="soft">
              <Ago at={endedAt} />
            </span>
          </>
        )}
        {refusal && (
          <>
            <strong>The landing was refused</strong> <code>{refusal.code}</code>
            <Prose text={refusal.message} />
          </>
        )}
        {!endedAt && (
          <>
            <strong>Landing</strong>, in <a href={href('queue', { project: landing.project })}>the queue</a>
          </>
        )}
      </div>
    </li>
  );
}
