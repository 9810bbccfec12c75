-- Times are in microseconds. An approval waits while it has no outcome, its time
-- is not up, and whoever asked holds approval-ID.lock.
CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  run TEXT REFERENCES runs (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  text TEXT NOT NULL,
  detail TEXT NOT NULL,
  asked INTEGER NOT NULL,
  lapses INTEGER,
  outcome TEXT NOT NULL DEFAULT '',
  answered_by TEXT NOT NULL DEFAULT '',
  place TEXT NOT NULL DEFAULT ''
) STRICT, WITHOUT ROWID;
