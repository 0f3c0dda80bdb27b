-- A pull request that is followed. `repository` is its repository's web address.
CREATE TABLE pull_requests (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL GENERATED ALWAYS AS ('P-' || seq) STORED UNIQUE,
  project TEXT NOT NULL,
  repository TEXT NOT NULL COLLATE NOCASE,
  number INTEGER NOT NULL,
  url TEXT NOT NULL,
  account TEXT NOT NULL,
  -- The forge's id for it and when it was opened, which stay when its repository is renamed.
  identity TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('open', 'closed', 'merged')),
  draft INTEGER NOT NULL DEFAULT 0,
  -- Its head at the last look.
  seenHead TEXT,
  -- Its latest task, and the commit that was last taken, or refused.
  task TEXT REFERENCES tasks (id),
  head TEXT,
  refusal TEXT,
  -- When the forge says that the head was pushed, in milliseconds; 0 if it does not say.
  pushedAt INTEGER NOT NULL DEFAULT 0,
  -- Why reviews at the forge do not count, one on each line.
  uncounted TEXT NOT NULL DEFAULT '',
  -- It has been seen closed since its task landed, so it is not closed again.
  finished INTEGER NOT NULL DEFAULT 0,
  -- Its state has changed since it was last reported on.
  due INTEGER NOT NULL DEFAULT 1,
  -- A random text that is stored before the comment is posted with it, so that a restart finds that comment.
  marker TEXT,
  comment INTEGER,
  -- Digests of the comment and the status that the forge is known to have.
  shownComment TEXT,
  shownStatus TEXT,
  UNIQUE (project, number, identity)
) STRICT;
CREATE INDEX followed_pull_requests ON pull_requests (project, repository) WHERE state = 'open' OR due;

-- The pull request that a task came from. `author` is a person, or else an account.
CREATE TABLE pull_tasks (
  task TEXT PRIMARY KEY REFERENCES tasks (id),
  pull TEXT NOT NULL REFERENCES pull_requests (id),
  author TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tasks_by_pull_request ON pull_tasks (pull);

-- Who brought each commit that first came in a pull request.
CREATE TABLE pull_commits (
  project TEXT NOT NULL,
  "commit" TEXT NOT NULL,
  author TEXT NOT NULL,
  PRIMARY KEY (project, "commit", author)
) STRICT, WITHOUT ROWID;

-- Whom a rule must name to take a task. It goes with the commits, into any task that brings them.
CREATE VIEW pull_authors AS SELECT task, author FROM pull_tasks
  UNION ALL SELECT task, author FROM task_commits CROSS JOIN tasks ON tasks.id = task
    CROSS JOIN pull_commits ON pull_commits.project = tasks.project AND pull_commits."commit" = task_commits."commit";

-- The verdicts that were given at the forge, with its id of each review.
CREATE TABLE pull_reviews (
  verdict INTEGER PRIMARY KEY REFERENCES verdicts (seq),
  review INTEGER NOT NULL
) STRICT;

-- A login can be given up, and taken by a stranger. This is the forge's number for whoever had it when it was first seen.
CREATE TABLE forge_accounts (
  account TEXT PRIMARY KEY,
  holder INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Why a project's pull requests cannot be followed.
CREATE TABLE forge_failures (
  project TEXT PRIMARY KEY,
  failure TEXT NOT NULL,
  since TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The last event that each webhook has taken.
CREATE TABLE webhook_cursors (
  id TEXT PRIMARY KEY,
  seq INTEGER NOT NULL,
  failure TEXT,
  failingSince TEXT
) STRICT, WITHOUT ROWID;
