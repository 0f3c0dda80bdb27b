-- The commit that a decision for git.push.tag is bound to.
ALTER TABLE decisions ADD COLUMN "commit" TEXT;
-- On a refused or revoked merge decision: who has approved the task since.
ALTER TABLE decisions ADD COLUMN overriddenBy TEXT;

-- An approval lapses when its giver is revoked before the work lands.
ALTER TABLE decisions ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN lapsed INTEGER NOT NULL DEFAULT 0;

UPDATE decisions SET lapsed = 1 WHERE state = 'approved' AND EXISTS (
  SELECT 1 FROM events WHERE kind = 'instance.revoked' AND subject = resolvedBy AND at >= resolvedAt);
UPDATE verdicts SET lapsed = 1 WHERE verdict = 'approve' AND task IN (SELECT id FROM tasks WHERE state = 'open') AND EXISTS (
  SELECT 1 FROM events, verdicts AS given WHERE kind = 'instance.revoked' AND subject = verdicts.instance
    AND given.task = verdicts.task AND given.instance = verdicts.instance AND given.seq <= verdicts.seq
    AND given.candidate = coalesce(verdicts.carriedFrom, verdicts.candidate) AND events.at >= given.at
    AND (verdicts.carriedFrom NOT NULL OR given.seq = verdicts.seq));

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
