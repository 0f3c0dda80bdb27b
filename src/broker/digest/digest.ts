import type { EventBody } from '../../protocol/events/events.js';
import { type CandidateId, HUMAN, taskOf } from '../../protocol/ids.js';
import type { Digest } from '../../protocol/operations/digest.js';
import type { Input } from '../../protocol/operations/operations.js';
import type { TaskSummary } from '../../protocol/views.js';
import { projectsSeenBy } from '../authority/sight.js';
import { flagsOf } from '../flags/flag-record.js';
import { listRules } from '../rules/rule-book.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { trailHead } from '../store/trail.js';
import { openTasks } from '../tasks/open-tasks.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { alarms } from '../views/inbox.js';
import { taskSummary } from '../views/task-view.js';
import { type DigestStart, digestStart } from './digest-marks.js';

const QUIET_MS = 3_600_000;
const STOPPED: TaskSummary['stage'][] = ['refused', 'changes', 'held'];
const IN_PROJECTS = 'project IN (SELECT value FROM json_each(?))';

interface Scope extends DigestStart {
  projects: string[];
  limit: number;
}

const LANDINGS = `FROM events CROSS JOIN landings ON landings.id = subject
  WHERE kind = 'landing.landed' AND events.seq > ? AND ${IN_PROJECTS}`;

const EXCUSED = `SELECT DISTINCT test FROM relied_quarantines JOIN quarantines ON seq = quarantine
  WHERE run IN (SELECT value FROM json_each(?)) ORDER BY test`;

function landed(broker: Broker, { seq, projects, limit }: Scope): Digest['landed'] {
  const sql = `SELECT body, at ${LANDINGS} ORDER BY events.seq DESC LIMIT ?`;
  return broker.all<{ body: string; at: string }>(sql, seq, projects, limit).map(({ body, at }) => {
    const event: EventBody<'landing.landed'> = JSON.parse(body);
    const { project, branch, commit, resolvedBy, approvedBy, waiveGate } = event;
    const task = taskById(broker, event.task);
    const source = "SELECT source FROM origins WHERE kind = 'revert' AND task = ?";
    const revert = `SELECT task FROM origins JOIN tasks ON tasks.id = task
      WHERE kind = 'revert' AND source = ? AND state != 'closed' ORDER BY seq DESC`;
    return {
      task: task.id,
      project,
      title: task.title,
      branch,
      commit,
      at,
      resolvedBy,
      approvedBy,
      waiveGate,
      authors: authorsOf(broker, task),
      excusedTests: broker.column(EXCUSED, [event.run, ...(event.jobRuns ?? [])]),
      flags: flagsOf(broker, event.candidate).map(({ kind }) => kind),
      reverts: broker.column<typeof task.id>(source, task.id)[0] ?? null,
      revertedBy: broker.column<typeof task.id>(revert, task.id)[0] ?? null,
    };
  });
}

function flagged(broker: Broker, { seq, projects }: Scope): Digest['flagged'] {
  const sql =
    "SELECT subject FROM events WHERE kind = 'flag.raised' AND seq > ? GROUP BY subject ORDER BY max(seq) DESC";
  return broker.column<CandidateId>(sql, seq).flatMap((candidate) => {
    const { id, project, title, state, candidate: latest } = taskById(broker, taskOf(candidate));
    const flags = flagsOf(broker, candidate);
    if (flags.length === 0 || !projects.includes(project)) return [];
    return { task: id, project, title, state, candidate, isLatest: candidate === latest, flags };
  });
}

function stuck(broker: Broker, caller: Instance, { projects }: Scope): Digest['stuck'] {
  const isPerson = (name: string): boolean => name === HUMAN || !!broker.business.instances.get(name)?.person;
  const news = `SELECT at FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind != 'action.refused' ORDER BY event_subjects.seq DESC LIMIT 1`;
  return openTasks(broker)
    .filter(({ project }) => projects.includes(project))
    .map((task) => ({
      ...taskSummary(broker, caller, task),
      quietSince: broker.column<string>(news, task.id)[0] ?? task.openedAt,
    }))
    .filter(
      ({ stage, waitingOn, quietSince }) =>
        STOPPED.includes(stage) || waitingOn.some(isPerson) || Date.now() - Date.parse(quietSince) > QUIET_MS,
    )
    .sort((one, other) => one.quietSince.localeCompare(other.quietSince));
}

function reverts(broker: Broker, { seq, projects, limit }: Scope): Digest['reverts'] {
  const sql = `SELECT task, project, title, state, source AS reverts FROM origins JOIN tasks ON tasks.id = task
    WHERE origins.kind = 'revert' AND ${IN_PROJECTS} AND EXISTS (SELECT 1 FROM event_subjects WHERE subject = task AND seq > ?)
    ORDER BY tasks.seq DESC LIMIT ?`;
  return broker.all(sql, projects, seq, limit);
}

function testNews(broker: Broker, { seq, at, projects, limit }: Scope): Digest['tests'] {
  const same = '(project, job, step, test) = (ended.project, ended.job, ended.step, ended.test)';
  const sql = `SELECT project, nullif(job, '') AS job, step, test, news FROM (
      SELECT project, job, step, test, 'quarantined' AS news FROM quarantines WHERE seq > ?
      UNION SELECT project, job, step, test, 'quarantine-ended' FROM quarantines AS ended
        WHERE coalesce(liftedAt, until) BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM quarantines WHERE ${same} AND seq > ended.seq)
      UNION SELECT tests.project, tests.job, tests.step, name, 'flaky' FROM test_failures JOIN tests ON tests.id = test
        JOIN test_reports AS reports ON reports.seq = report
        WHERE flaky AND EXISTS (SELECT 1 FROM test_reports AS alike JOIN gate_runs ON gate_runs.id = alike.run
          WHERE (alike.project, alike.job, alike.step, alike.inputs) = (reports.project, reports.job, reports.step, reports.inputs)
            AND endedSeq > ?))
    WHERE ${IN_PROJECTS} ORDER BY project, test, news DESC LIMIT ?`;
  return broker.all(sql, seq, at ?? '', now(), seq, projects, limit);
}

/** It only reads: `markDigestRead` moves the start of the next one. */
export function showDigest(broker: Broker, caller: Instance, { since, project, limit }: Input<'show_digest'>): Digest {
  const projects = project ? [projectNamed(broker, project).name] : projectsSeenBy(broker.business, caller);
  const scope = { ...digestStart(broker, caller.name, since), projects, limit };
  const byApprover = `SELECT body ->> 'resolvedBy' AS resolvedBy, count(*) AS landed ${LANDINGS} GROUP BY 1 ORDER BY 2 DESC, 1`;
  const approvers = broker.all<Digest['approvers'][number]>(byApprover, scope.seq, projects);
  const [allFlagged, allStuck] = [flagged(broker, scope), stuck(broker, caller, scope)];
  return {
    since: scope.at,
    upTo: trailHead(broker).seq,
    counts: {
      landed: approvers.reduce((sum, one) => sum + one.landed, 0),
      flagged: allFlagged.length,
      stuck: allStuck.length,
    },
    approvers,
    landed: landed(broker, scope),
    flagged: allFlagged.slice(0, limit),
    stuck: allStuck.slice(0, limit),
    alarms: (caller.person ? alarms(broker, caller) : [])
      .filter(({ kind, subject }) => !project || kind === 'business' || subject.split(':')[0] === project)
      .map(({ subject, summary, next }) => ({ subject, summary, next })),
    reverts: reverts(broker, scope),
    stoppedRules: listRules(broker, project)
      .filter((rule) => rule.state !== 'on' && projects.includes(rule.project))
      .map(({ project, rule, state, reason }) => ({ project, rule: rule.name, state, reason })),
    tests: testNews(broker, scope),
  };
}
