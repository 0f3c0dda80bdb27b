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
