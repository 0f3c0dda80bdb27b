-- The commit that a decision for git.push.tag is bound to.
ALTER TABLE decisions ADD COLUMN "commit" TEXT;
-- On a refused or revoked merge decision: who has approved the task since.
ALTER TABLE decisions ADD COLUMN overriddenBy TEXT;
UPDATE decisions SET overriddenBy = (
  SELECT resolvedBy FROM decisions AS later
  WHERE later.task = decisions.task AND later.seq > decisions.seq AND later.candidate NOT NULL AND later.choice = 'yes'
) WHERE state IN ('refused', 'revoked') AND candidate NOT NULL;

-- An approval lapses when its giver is revoked before the work lands.
ALTER TABLE decisions ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;

UPDATE decisions SET lapsed = 1 WHERE state = 'approved' AND EXISTS (
  SELECT 1 FROM event_subjects CROSS JOIN events AS given USING (seq), events AS revoked
  WHERE event_subjects.subject = decisions.id AND given.subject = decisions.id
    AND given.kind IN ('decision.resolved', 'decision.waived')
    AND revoked.kind = 'instance.revoked' AND revoked.subject = given.actor AND revoked.seq > given.seq);
UPDATE verdicts SET lapsed = 1 WHERE verdict = 'approve' AND task IN (SELECT id FROM tasks WHERE state = 'open') AND EXISTS (
  SELECT 1 FROM events WHERE kind = 'instance.revoked' AND subject = verdicts.instance AND events.at >= (
    SELECT max(at) FROM verdicts AS given WHERE given.task = verdicts.task AND given.instance = verdicts.instance
      AND given.seq <= verdicts.seq AND given.carriedFrom IS NULL));

-- A removed tag is taken from the mirror too, and cannot be pushed again as it was.
CREATE TABLE removed_tags (
  project TEXT NOT NULL,
  tag TEXT NOT NULL,
  object TEXT NOT NULL,
  removedBy TEXT NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (project, tag, object)
) STRICT, WITHOUT ROWID;

-- Each landing asks whether another task brings one of its commits.
CREATE INDEX task_commits_by_commit ON task_commits ("commit");

-- Of a gate run that failed: its failed tests, or the lines of its log that say what went wrong.
ALTER TABLE gate_runs ADD COLUMN failureLines TEXT;

-- Of an attach key: the project for which it makes coders, and how many more it may make.
ALTER TABLE tokens ADD COLUMN project TEXT;
ALTER TABLE tokens ADD COLUMN codersLeft INTEGER CHECK (codersLeft >= 0);

-- What was found, before any landing, to keep the round from landing as it is: a refusal's code and its message.
ALTER TABLE candidates ADD COLUMN obstacleCode TEXT;
ALTER TABLE candidates ADD COLUMN obstacle TEXT;
-- Why the round has had no early gate run.
ALTER TABLE candidates ADD COLUMN earlyRunWaits TEXT;

-- After each event the service looks for a BLOCK that nobody is left to read.
CREATE INDEX waiting_blocks ON messages (recipient) WHERE ackedAt IS NULL AND class = 'BLOCK';

-- Each rule of the business file, as JSON, and whose approval it is.
CREATE TABLE rules (
  project TEXT NOT NULL,
  name TEXT NOT NULL,
  text TEXT NOT NULL,
  setBy TEXT NOT NULL,
  setAt TEXT NOT NULL,
  lapsed INTEGER NOT NULL,
  PRIMARY KEY (project, text)
) STRICT;

-- A suspended rule. The switch for all rules has * for its project and its name.
CREATE TABLE rule_stops (
  project TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('suspended', 'off')),
  reason TEXT NOT NULL,
  PRIMARY KEY (project, name)
) STRICT, WITHOUT ROWID;

CREATE VIEW rule_standing AS SELECT rules.*, iif(lapsed, 'lapsed', coalesce((SELECT max(state) FROM rule_stops AS stop
  WHERE stop.project IN (rules.project, '*') AND stop.name IN (rules.name, '*')), 'on')) AS state FROM rules;

-- Of a merge decision: the rule that is about to approve it, and whether its route has yet to be told of it.
ALTER TABLE decisions ADD COLUMN awaitedBy TEXT;
ALTER TABLE decisions ADD COLUMN untold INTEGER NOT NULL DEFAULT 0;
CREATE INDEX decisions_by_resolver ON decisions (resolvedBy, state);

-- What git counted for the rules. `lines` is null if a file is binary; `digest` is of the files as the change leaves them.
CREATE TABLE change_sizes (
  candidate TEXT PRIMARY KEY REFERENCES candidates (id),
  lines INTEGER,
  digest TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX change_sizes_by_digest ON change_sizes (digest);

-- A thread is a comment on a file or a line of one round, and the replies to it.
CREATE TABLE threads (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('C-' || seq) STORED UNIQUE,
  task TEXT NOT NULL REFERENCES tasks (id),
  candidate TEXT NOT NULL REFERENCES candidates (id),
  path TEXT NOT NULL,
  line INTEGER,
  side TEXT NOT NULL CHECK (side IN ('new', 'old')),
  author TEXT NOT NULL,
  body TEXT NOT NULL,
  at TEXT NOT NULL,
  resolvedBy TEXT
) STRICT;
CREATE INDEX threads_by_task ON threads (task);
INSERT INTO threads (task, candidate, path, line, side, author, body, at)
  SELECT task, candidate, value ->> 'path', value ->> 'line', value ->> 'side', instance, value ->> 'body', at
  FROM verdicts, json_each(comments) ORDER BY seq, key;

CREATE TABLE thread_replies (
  seq INTEGER PRIMARY KEY,
  thread TEXT NOT NULL REFERENCES threads (id),
  author TEXT NOT NULL,
  body TEXT NOT NULL,
  at TEXT NOT NULL
) STRICT;
CREATE INDEX replies_by_thread ON thread_replies (thread);

-- What each step of a gate run said of its tests. `passed` and `skipped` are JSON lists of ids in `tests`.
CREATE TABLE test_reports (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  run TEXT NOT NULL REFERENCES gate_runs (id),
  project TEXT NOT NULL,
  job TEXT NOT NULL,
  step TEXT NOT NULL,
  inputs TEXT NOT NULL,
  problem TEXT CHECK (problem IN ('no report', 'unreadable')),
  why TEXT,
  ran INTEGER NOT NULL,
  passed TEXT NOT NULL DEFAULT '[]',
  skipped TEXT NOT NULL DEFAULT '[]',
  UNIQUE (run, step)
) STRICT;
CREATE INDEX test_reports_by_step ON test_reports (project, job, step, seq);

CREATE TABLE tests (
  id INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  job TEXT NOT NULL,
  step TEXT NOT NULL,
  name TEXT NOT NULL,
  firstReport INTEGER NOT NULL,
  lastReport INTEGER NOT NULL,
  UNIQUE (project, job, step, name)
) STRICT;

-- `retried`: it then passed in the same gate run. `flaky`: it has also passed on the same inputs.
CREATE TABLE test_failures (
  report INTEGER NOT NULL REFERENCES test_reports (seq) ON DELETE CASCADE,
  test INTEGER NOT NULL REFERENCES tests (id),
  retried INTEGER NOT NULL,
  flaky INTEGER NOT NULL,
  message TEXT,
  PRIMARY KEY (report, test)
) STRICT;
CREATE INDEX test_failures_by_test ON test_failures (test);

-- `seq` is that of the event which began it.
CREATE TABLE quarantines (
  seq INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  job TEXT NOT NULL,
  step TEXT NOT NULL,
  test TEXT NOT NULL,
  reason TEXT NOT NULL,
  setBy TEXT NOT NULL,
  at TEXT NOT NULL,
  until TEXT NOT NULL,
  liftedBy TEXT,
  liftedAt TEXT
) STRICT;
CREATE INDEX quarantines_by_test ON quarantines (project, job, step, test);

-- The quarantines without which a gate run would have been red.
CREATE TABLE relied_quarantines (
  run TEXT NOT NULL REFERENCES gate_runs (id),
  quarantine INTEGER NOT NULL REFERENCES quarantines (seq),
  PRIMARY KEY (run, quarantine)
) STRICT, WITHOUT ROWID;

-- The event up to which each instance has read its digest.
CREATE TABLE digest_marks (
  instance TEXT PRIMARY KEY,
  seq INTEGER NOT NULL,
  at TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A pause covers every branch that matches its pattern, in which * stands for any text.
CREATE TABLE pauses (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  pattern TEXT NOT NULL,
  pausedBy TEXT NOT NULL,
  reason TEXT,
  at TEXT NOT NULL,
  UNIQUE (project, pattern)
) STRICT;
INSERT INTO pauses (project, pattern, pausedBy, reason, at)
  SELECT project, branch, coalesce(actor, 'landgate'), body ->> 'reason', coalesce(at, strftime('%Y-%m-%dT%H:%M:%fZ'))
  FROM branches LEFT JOIN events ON events.seq = (
    SELECT max(seq) FROM events WHERE kind = 'branch.paused' AND subject = project || ':' || branch)
  WHERE paused;
ALTER TABLE branches DROP COLUMN paused;

-- The tasks that a person has let through a pause.
CREATE TABLE exemptions (
  pause INTEGER NOT NULL REFERENCES pauses (seq) ON DELETE CASCADE,
  task TEXT NOT NULL REFERENCES tasks (id),
  exemptedBy TEXT NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (pause, task)
) STRICT, WITHOUT ROWID;

-- A task that the service opened for its caller. It is to bring the change from `base` to `commit`, or to merge `commit`.
CREATE TABLE origins (
  task TEXT PRIMARY KEY REFERENCES tasks (id),
  kind TEXT NOT NULL CHECK (kind IN ('revert', 'backport', 'merge')),
  -- The landed task that is reverted or backported, and the protected branch that has the commits.
  source TEXT REFERENCES tasks (id),
  branch TEXT NOT NULL,
  base TEXT,
  "commit" TEXT NOT NULL,
  message TEXT NOT NULL,
  -- Whom git is to name, and the instances that count as authors of the task.
  author TEXT,
  authors TEXT NOT NULL,
  conflicts TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX origins_by_source ON origins (source);

-- The tasks to which someone has said no: by a decision, by a request for changes, by a revert, or by closing another's work.
CREATE VIEW refused_tasks AS SELECT id, project FROM tasks WHERE
  EXISTS (SELECT 1 FROM decisions WHERE task = tasks.id AND candidate NOT NULL AND +state IN ('refused', 'revoked'))
  OR EXISTS (SELECT 1 FROM verdicts WHERE task = tasks.id AND verdict = 'changes')
  OR EXISTS (SELECT 1 FROM origins WHERE source = tasks.id AND kind = 'revert')
  OR state = 'closed' AND EXISTS (SELECT 1 FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = tasks.id AND kind = 'task.closed'
      AND actor NOT IN (SELECT submittedBy FROM candidates WHERE task = tasks.id));

-- For each task: itself, those that bring one of its commits, and those of which a round makes the same change.
CREATE VIEW kindred_tasks (task, other) AS SELECT id, id FROM tasks
  UNION ALL SELECT own.task, others.task FROM task_commits AS own CROSS JOIN task_commits AS others USING ("commit")
  UNION ALL SELECT tasks.id, candidates.task FROM tasks CROSS JOIN change_sizes AS own USING (candidate)
    CROSS JOIN change_sizes AS others USING (digest) CROSS JOIN candidates ON candidates.id = others.candidate;

-- For each task, the kindred tasks that keep every rule from it: the refused ones, and any other that is on hold.
CREATE VIEW stopped_work AS SELECT kin.task, project, other AS stoppedIn
  FROM kindred_tasks AS kin CROSS JOIN tasks ON tasks.id = other
  WHERE held AND state != 'landed' AND other != kin.task OR EXISTS (SELECT 1 FROM refused_tasks WHERE id = other);

-- The other protected branches whose commits a candidate brings, with the paths that it discards.
ALTER TABLE candidates ADD COLUMN joins TEXT NOT NULL DEFAULT '[]';
-- The files that merge rules made, where a round is the one before it on a new base.
ALTER TABLE candidates ADD COLUMN combined TEXT NOT NULL DEFAULT '[]';
-- The files that merge rules made, as of the landing's latest try at moving its branch.
ALTER TABLE landings ADD COLUMN combined TEXT NOT NULL DEFAULT '[]';

-- A gate run may also be made to check for a flag. SQLite changes a CHECK only with its column.
ALTER TABLE gate_runs RENAME COLUMN purpose TO oldPurpose;
ALTER TABLE gate_runs ADD COLUMN purpose TEXT NOT NULL DEFAULT 'landing'
  CHECK (purpose IN ('landing', 'early', 'tip', 'try', 'flag'));
UPDATE gate_runs SET purpose = oldPurpose;
ALTER TABLE gate_runs DROP COLUMN oldPurpose;

-- How the check for each flag ended. One that has no row is still to be made.
CREATE TABLE flag_checks (
  candidate TEXT NOT NULL REFERENCES candidates (id),
  kind TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('raised', 'clear', 'unanswered')),
  -- Of a check of the tests: the setting that it was made under, and what else must stay the same for it to hold.
  testPaths TEXT,
  basis TEXT,
  -- The flag as it is shown, or why there is no answer.
  finding TEXT,
  PRIMARY KEY (candidate, kind)
) STRICT, WITHOUT ROWID;

-- Of a run of one job: its name and its globs. Its tree is then cut down to those.
ALTER TABLE gate_runs ADD COLUMN job TEXT;
ALTER TABLE gate_runs ADD COLUMN inputs TEXT;
CREATE INDEX green_runs_by_job ON gate_runs (project, job) WHERE state = 'green';

-- The runs that last tested a candidate, one for each job, and the digest that the whole gate then had.
CREATE TABLE candidate_runs (
  candidate TEXT NOT NULL REFERENCES candidates (id),
  run TEXT NOT NULL REFERENCES gate_runs (id),
  digest TEXT NOT NULL,
  PRIMARY KEY (candidate, run)
) STRICT, WITHOUT ROWID;
CREATE INDEX candidate_runs_by_run ON candidate_runs (run);

-- The failed runs for which a branch's tip is marked red.
CREATE TABLE red_tip_runs (run TEXT PRIMARY KEY REFERENCES gate_runs (id)) STRICT, WITHOUT ROWID;

-- The project that each id belongs to, for deciding who may see it. An author is named where the thing could speak of any
-- project that this instance sees.
CREATE TABLE belongings (
  id TEXT PRIMARY KEY,
  project TEXT,
  author TEXT
) STRICT, WITHOUT ROWID;
CREATE VIEW decision_belongings AS SELECT id, project, iif(project IS NULL, raisedBy, NULL) FROM (
  SELECT id, raisedBy, coalesce(
    (SELECT project FROM tasks WHERE tasks.id = task),
    iif(action IN ('git.push.working', 'git.push.tag', 'review.request', 'task.create', 'prd.approve'),
      substr(target, 1, instr(target || ':', ':') - 1), project)) AS project FROM decisions);
INSERT INTO belongings SELECT id, project, NULL FROM tasks
  UNION ALL SELECT id, project, NULL FROM landings
  UNION ALL SELECT id, project, NULL FROM gate_runs
  UNION ALL SELECT threads.id, project, NULL FROM threads JOIN tasks ON tasks.id = task
  UNION ALL SELECT id, project, instance FROM runs
  UNION ALL SELECT * FROM decision_belongings;
CREATE TRIGGER tasks_belong AFTER INSERT ON tasks
  BEGIN INSERT INTO belongings VALUES (new.id, new.project, NULL); END;
CREATE TRIGGER landings_belong AFTER INSERT ON landings
  BEGIN INSERT INTO belongings VALUES (new.id, new.project, NULL); END;
CREATE TRIGGER gate_runs_belong AFTER INSERT ON gate_runs
  BEGIN INSERT INTO belongings VALUES (new.id, new.project, NULL); END;
CREATE TRIGGER threads_belong AFTER INSERT ON threads
  BEGIN INSERT INTO belongings SELECT new.id, project, NULL FROM tasks WHERE id = new.task; END;
CREATE TRIGGER runs_belong AFTER INSERT ON runs
  BEGIN INSERT INTO belongings VALUES (new.id, new.project, new.instance); END;
CREATE TRIGGER decisions_belong AFTER INSERT ON decisions
  BEGIN INSERT INTO belongings SELECT * FROM decision_belongings WHERE id = new.id; END;

-- The projects that each event concerns: those that it names, also as in PROJECT:BRANCH, and those of its ids.
CREATE TABLE event_projects (
  seq INTEGER NOT NULL,
  project TEXT NOT NULL,
  PRIMARY KEY (seq, project)
) STRICT, WITHOUT ROWID;
CREATE INDEX events_by_project ON event_projects (project, seq);
INSERT INTO event_projects
  SELECT seq, project FROM event_subjects JOIN belongings ON id = subject WHERE project NOT NULL
  UNION SELECT seq, name FROM event_subjects JOIN projects ON name = substr(subject, 1, instr(subject || ':', ':') - 1);
CREATE TRIGGER events_concern_projects AFTER INSERT ON event_subjects BEGIN
  INSERT OR IGNORE INTO event_projects SELECT new.seq, project FROM belongings WHERE id = new.subject AND project NOT NULL;
  INSERT OR IGNORE INTO event_projects
    SELECT new.seq, name FROM projects WHERE name = substr(new.subject, 1, instr(new.subject || ':', ':') - 1);
END;

ALTER TABLE tokens ADD COLUMN createdBy TEXT;
UPDATE tokens SET createdBy = (SELECT actor FROM event_subjects CROSS JOIN events USING (seq)
  WHERE event_subjects.subject = tokens.id AND kind = 'token.created');
ALTER TABLE tokens ADD COLUMN expiresAt TEXT;
CREATE INDEX expiring_tokens ON tokens (expiresAt) WHERE revokedAt IS NULL AND expiresAt NOT NULL;
ALTER TABLE tokens ADD COLUMN lastUsedAt TEXT;
-- An invitation can only be exchanged for a token, which then expires at `accessUntil`.
ALTER TABLE tokens ADD COLUMN invitation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN accessUntil TEXT;
