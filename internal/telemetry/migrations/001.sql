-- Where each run was made, as JSON. That cannot be told later.
CREATE TABLE telemetry_origins (
  run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  origin TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- How much of a run has been put in the outbox for a destination.
CREATE TABLE telemetry_ledger (
  run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  destination TEXT NOT NULL,
  events INTEGER, -- NULL until the run itself has been
  behind INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (run, destination)
) STRICT, WITHOUT ROWID;

CREATE INDEX telemetry_behind ON telemetry_ledger (destination) WHERE behind;

-- Any process can add an event, also long after the run's end.
CREATE TRIGGER telemetry_event AFTER INSERT ON events BEGIN
  UPDATE telemetry_ledger SET behind = 1 WHERE run = (SELECT id FROM runs WHERE seq = new.run);
END;
