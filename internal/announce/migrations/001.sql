-- The runs whose end is still to be told.
CREATE TABLE announce_runs (
  run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- The approvals that have been told, and when, in microseconds.
CREATE TABLE announce_approvals (
  id TEXT PRIMARY KEY,
  told INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- One row: the last entry of the board's log that has been told.
CREATE TABLE announce_board (
  seq INTEGER NOT NULL
) STRICT;

INSERT INTO announce_board VALUES (0);
