-- Ids are made from AUTOINCREMENT counters, so none is issued twice. Lists and objects are JSON text.

CREATE TABLE events (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  at TEXT NOT NULL,
  kind TEXT NOT NULL,
  actor TEXT NOT NULL,
  subject TEXT,
  body TEXT NOT NULL,
  hash TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_kind ON events (kind);
CREATE INDEX events_by_actor ON events (actor);
CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
  BEGIN SELECT raise(ABORT, 'the trail is append-only'); END;
CREATE TRIGGER events_are_never_removed BEFORE DELETE ON events
  BEGIN SELECT raise(ABORT, 'the trail is append-only'); END;

CREATE TABLE event_subjects (
  subject TEXT NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (subject, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('K-' || seq) STORED UNIQUE,
  instance TEXT NOT NULL,
  forPerson INTEGER NOT NULL,
  hash TEXT NOT NULL UNIQUE,
  label TEXT,
  createdAt TEXT NOT NULL,
  revokedAt TEXT
) STRICT;
CREATE INDEX live_tokens ON tokens (instance) WHERE revokedAt IS NULL;

-- What the business file protected when it was last applied.
CREATE TABLE projects (
  name TEXT PRIMARY KEY,
  protect TEXT NOT NULL,
  defaultBranch TEXT NOT NULL
) STRICT;

CREATE TABLE branches (
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  tip TEXT,
  paused INTEGER NOT NULL DEFAULT 0,
  drifted INTEGER NOT NULL DEFAULT 0,
  redTip INTEGER NOT NULL DEFAULT 0,
  -- Counts the moves that may have taken commits out of the branch's history.
  epoch INTEGER NOT NULL DEFAULT 0,
  movedSeq INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (project, branch)
) STRICT;

-- Every commit that a protected branch has been moved to, and why.
CREATE TABLE tips (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  cause TEXT NOT NULL CHECK (cause IN ('adopted', 'created', 'landed', 'accepted'))
) STRICT;
CREATE INDEX tips_by_commit ON tips (project, "commit");

CREATE TABLE intents (
  project TEXT PRIMARY KEY,
  intent TEXT NOT NULL
) STRICT;

CREATE TABLE branch_owners (
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  owner TEXT NOT NULL,
  PRIMARY KEY (project, branch)
) STRICT, WITHOUT ROWID;

CREATE TABLE pushers (
  project TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  instance TEXT NOT NULL,
  PRIMARY KEY (project, "commit", instance)
) STRICT, WITHOUT ROWID;

CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('T-' || seq) STORED UNIQUE,
  project TEXT NOT NULL,
  "into" TEXT NOT NULL,
  branch TEXT,
  title TEXT NOT NULL,
  scope TEXT,
  note TEXT,
  state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'landed', 'closed')),
  candidate TEXT,
  assignee TEXT,
  openedBy TEXT NOT NULL,
  openedBySubmit INTEGER NOT NULL,
  priority INTEGER NOT NULL,
  held INTEGER NOT NULL DEFAULT 0,
  -- Round numbers that may have been issued between a backup and its restore.
  skippedRounds INTEGER NOT NULL DEFAULT 0,
  closeReason TEXT,
  "commit" TEXT,
  openedAt TEXT NOT NULL,
  endedAt TEXT
) STRICT;
CREATE INDEX open_tasks ON tasks (project, "into", branch) WHERE state = 'open';
CREATE INDEX tasks_by_state ON tasks (state);

CREATE TABLE candidates (
  id TEXT PRIMARY KEY,
  task TEXT NOT NULL REFERENCES tasks (id),
  round INTEGER NOT NULL,
  base TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  stackedOn TEXT REFERENCES candidates (id),
  epoch INTEGER NOT NULL,
  submittedBy TEXT NOT NULL,
  at TEXT NOT NULL,
  -- Whether its ref has been written.
  pinned INTEGER NOT NULL DEFAULT 0,
  gateRun TEXT,
  -- The instance that was asked to raise for it.
  askedLander TEXT,
  retryAsked INTEGER NOT NULL DEFAULT 0,
  -- Why its latest landing was refused.
  refusal TEXT,
  UNIQUE (task, round)
) STRICT;
CREATE INDEX candidates_by_commit ON candidates ("commit");
CREATE INDEX unpinned_candidates ON candidates (task) WHERE NOT pinned;
CREATE TRIGGER candidates_never_change BEFORE UPDATE OF id, task, round, base, "commit" ON candidates
  BEGIN SELECT raise(ABORT, 'a candidate never changes'); END;

-- The paths that a candidate changes: as submitted, and as merged onto any tip.
CREATE TABLE candidate_paths (
  candidate TEXT NOT NULL REFERENCES candidates (id),
  path TEXT NOT NULL,
  PRIMARY KEY (candidate, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_commits (
  task TEXT NOT NULL REFERENCES tasks (id),
  "commit" TEXT NOT NULL,
  PRIMARY KEY (task, "commit")
) STRICT, WITHOUT ROWID;

CREATE TABLE review_requests (
  candidate TEXT NOT NULL REFERENCES candidates (id),
  instance TEXT NOT NULL,
  PRIMARY KEY (candidate, instance)
) STRICT, WITHOUT ROWID;

CREATE TABLE verdicts (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  task TEXT NOT NULL REFERENCES tasks (id),
  candidate TEXT NOT NULL REFERENCES candidates (id),
  instance TEXT NOT NULL,
  verdict TEXT NOT NULL CHECK (verdict IN ('approve', 'changes')),
  reason TEXT,
  comments TEXT NOT NULL,
  carriedFrom TEXT REFERENCES candidates (id),
  dismissedBy TEXT,
  at TEXT NOT NULL
) STRICT;
CREATE INDEX verdicts_by_task ON verdicts (task);

CREATE TABLE decisions (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('D-' || seq) STORED UNIQUE,
  state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'approved', 'refused', 'revoked', 'void', 'consumed')),
  action TEXT NOT NULL,
  target TEXT NOT NULL,
  question TEXT NOT NULL,
  options TEXT NOT NULL,
  recommendation TEXT NOT NULL,
  approvalChoice TEXT NOT NULL,
  domain TEXT NOT NULL,
  raisedBy TEXT NOT NULL,
  raisedByRole TEXT NOT NULL,
  route TEXT NOT NULL,
  routeRule TEXT NOT NULL,
  project TEXT,
  specPath TEXT,
  specCommit TEXT,
  -- For prd.approve: the version of the spec that was current at the raise.
  confirms TEXT,
  task TEXT REFERENCES tasks (id),
  candidate TEXT REFERENCES candidates (id),
  choice TEXT,
  resolvedBy TEXT,
  resolvedByPerson INTEGER NOT NULL DEFAULT 0,
  revokedBy TEXT,
  reason TEXT,
  voidCode TEXT,
  waiveGate TEXT,
  raisedAt TEXT NOT NULL,
  resolvedAt TEXT
) STRICT;
CREATE UNIQUE INDEX one_live_merge_decision ON decisions (candidate) WHERE state IN ('open', 'approved');
CREATE INDEX decisions_by_task ON decisions (task);
CREATE INDEX decisions_by_state ON decisions (state, raisedBy);
CREATE TRIGGER spent_decisions_stay_spent BEFORE UPDATE ON decisions WHEN old.state = 'consumed'
  BEGIN SELECT raise(ABORT, 'a spent decision never changes'); END;

CREATE TABLE landings (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('L-' || seq) STORED UNIQUE,
  state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'gating', 'landed', 'refused')),
  task TEXT NOT NULL REFERENCES tasks (id),
  candidate TEXT NOT NULL REFERENCES candidates (id),
  decision TEXT NOT NULL REFERENCES decisions (id),
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  lander TEXT NOT NULL,
  "commit" TEXT,
  refusal TEXT,
  gateRun TEXT,
  queuedAt TEXT NOT NULL,
  endedAt TEXT,
  -- Places in the trail, which order things where a clock cannot.
  queuedSeq INTEGER NOT NULL,
  endedSeq INTEGER
) STRICT;
CREATE UNIQUE INDEX one_landing_per_decision ON landings (decision) WHERE state != 'refused';
CREATE INDEX landings_by_task ON landings (task);
CREATE INDEX landings_by_end ON landings (project, branch, endedSeq);
CREATE INDEX landings_by_commit ON landings ("commit");

CREATE TABLE gate_runs (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('G-' || seq) STORED UNIQUE,
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  purpose TEXT NOT NULL CHECK (purpose IN ('landing', 'early', 'tip', 'try')),
  candidate TEXT REFERENCES candidates (id),
  base TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  tree TEXT NOT NULL,
  digest TEXT NOT NULL,
  stepNames TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'waiting'
    CHECK (state IN ('waiting', 'running', 'green', 'red', 'timeout', 'unavailable', 'cancelled')),
  steps TEXT NOT NULL DEFAULT '[]',
  failedStep TEXT,
  logTail TEXT,
  tipRed INTEGER NOT NULL DEFAULT 0,
  startedAt TEXT,
  endedAt TEXT,
  endedSeq INTEGER
) STRICT;
CREATE INDEX gate_runs_by_tree ON gate_runs (project, branch, tree, digest);
CREATE INDEX gate_runs_on_tips ON gate_runs (project, branch, "commit") WHERE candidate IS NULL;
CREATE INDEX gate_runs_by_state ON gate_runs (project, state);

CREATE TABLE confirmed_specs (
  project TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  PRIMARY KEY (project, "commit")
) STRICT, WITHOUT ROWID;

CREATE TABLE messages (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('M-' || seq) STORED UNIQUE,
  sender TEXT NOT NULL,
  recipient TEXT NOT NULL,
  class TEXT NOT NULL,
  body TEXT NOT NULL,
  replyTo TEXT REFERENCES messages (id),
  about TEXT NOT NULL,
  at TEXT NOT NULL,
  ackedAt TEXT
) STRICT;
CREATE INDEX waiting_messages ON messages (recipient) WHERE ackedAt IS NULL;
CREATE INDEX replies ON messages (replyTo) WHERE replyTo IS NOT NULL;

-- Launches of agents' programs. A run leaves 'running' when its token ends, and has endedAt once its processes are gone.
CREATE TABLE runs (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL GENERATED ALWAYS AS ('R-' || seq) STORED UNIQUE,
  instance TEXT NOT NULL,
  role TEXT NOT NULL,
  project TEXT,
  model TEXT,
  launchedBy TEXT NOT NULL,
  token TEXT UNIQUE REFERENCES tokens (id),
  messageSeq INTEGER NOT NULL,
  state TEXT NOT NULL DEFAULT 'running'
    CHECK (state IN ('running', 'done', 'failed', 'ended', 'timeout', 'interrupted')),
  exitCode INTEGER,
  reason TEXT,
  startedAt TEXT NOT NULL,
  endedAt TEXT
) STRICT;
CREATE UNIQUE INDEX one_run_per_instance ON runs (instance) WHERE endedAt IS NULL;
CREATE INDEX runs_by_instance ON runs (instance);

-- An instance that may not be launched, or * for all.
CREATE TABLE launching_off (
  scope TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- Answers are sealed with a key made from the caller's token, since one of them may hold a new token.
CREATE TABLE first_answers (
  key TEXT PRIMARY KEY,
  request TEXT NOT NULL,
  sealed BLOB NOT NULL,
  at TEXT NOT NULL
) STRICT;
CREATE INDEX first_answers_by_age ON first_answers (at);

-- One-time links and browser sessions, each standing for the token that it came from. Only hashes are stored.
CREATE TABLE console_passes (
  hash TEXT PRIMARY KEY,
  token TEXT NOT NULL REFERENCES tokens (id),
  expiresAt TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The items now in a person's inbox of which a channel has told them.
CREATE TABLE notified (
  channel TEXT NOT NULL,
  person TEXT NOT NULL,
  item TEXT NOT NULL,
  PRIMARY KEY (channel, person, item)
) STRICT, WITHOUT ROWID;

-- How the last attempt to mirror a project ended, and what it saw of each protected branch upstream.
CREATE TABLE mirrors (
  project TEXT PRIMARY KEY,
  url TEXT NOT NULL,
  checkedAt TEXT,
  nextAt TEXT,
  failure TEXT,
  failingSince TEXT,
  differingTags TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE mirror_branches (
  project TEXT NOT NULL,
  branch TEXT NOT NULL,
  upstream TEXT,
  upstreamOnly INTEGER NOT NULL,
  mirroredSeq INTEGER NOT NULL,
  PRIMARY KEY (project, branch)
) STRICT, WITHOUT ROWID;

-- Commits that came from the forge. `branch` is the protected branch that holds one there, or empty.
CREATE TABLE upstream_commits (
  project TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  branch TEXT NOT NULL,
  PRIMARY KEY (project, "commit", branch)
) STRICT, WITHOUT ROWID;
