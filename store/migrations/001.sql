-- Times are in microseconds. docs/store.md explains the columns.

-- A view needs no page of its own. Each store gets a random id for the marker.
CREATE VIEW identity AS SELECT '$STORE_ID' AS id;

CREATE TABLE runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT UNIQUE,
  kind TEXT NOT NULL,
  parent TEXT REFERENCES runs (id) ON DELETE SET NULL,
  started INTEGER NOT NULL,
  ended INTEGER,
  status TEXT NOT NULL,
  exit_code INTEGER,
  verdict TEXT NOT NULL DEFAULT '',
  calls INTEGER NOT NULL DEFAULT 0,
  input_tokens INTEGER NOT NULL DEFAULT 0,
  cached_tokens INTEGER NOT NULL DEFAULT 0,
  output_tokens INTEGER NOT NULL DEFAULT 0,
  known_cost REAL NOT NULL DEFAULT 0,
  priced INTEGER NOT NULL DEFAULT 0,
  unpriced INTEGER NOT NULL DEFAULT 0,
  details TEXT NOT NULL
) STRICT;

CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;

CREATE TABLE calls (
  seq INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
  n INTEGER NOT NULL,
  kind TEXT NOT NULL,
  role TEXT NOT NULL,
  follows INTEGER NOT NULL,
  old_turns INTEGER NOT NULL,
  provider TEXT NOT NULL,
  model TEXT NOT NULL,
  origin TEXT NOT NULL,
  method TEXT NOT NULL,
  path TEXT NOT NULL,
  status INTEGER NOT NULL,
  stream INTEGER NOT NULL,
  ending TEXT NOT NULL,
  started INTEGER NOT NULL,
  first_byte INTEGER NOT NULL,
  duration INTEGER NOT NULL,
  source TEXT NOT NULL,
  match TEXT NOT NULL,
  matched INTEGER NOT NULL,
  input_tokens INTEGER,
  cached_tokens INTEGER,
  output_tokens INTEGER,
  cache_writes INTEGER NOT NULL,
  long_cache_writes INTEGER NOT NULL,
  reasoning INTEGER NOT NULL,
  web_searches INTEGER NOT NULL,
  cost REAL,
  manifest BLOB NOT NULL,
  UNIQUE (run, n)
) STRICT;

CREATE TABLE chunks (
  id INTEGER PRIMARY KEY,
  sum BLOB NOT NULL UNIQUE,
  form INTEGER NOT NULL,
  data BLOB NOT NULL
) STRICT;

CREATE TABLE output (
  seq INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
  events BLOB NOT NULL
) STRICT;

CREATE INDEX output_by_run ON output (run);

CREATE TABLE snapshots (
  seq INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
  moment INTEGER NOT NULL,
  tree INTEGER,
  ended INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX snapshots_by_run ON snapshots (run);

CREATE TABLE transcripts (
  seq INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
  session TEXT NOT NULL,
  marks BLOB NOT NULL,
  size INTEGER NOT NULL,
  chunk INTEGER,
  tail BLOB
) STRICT;

CREATE INDEX transcripts_by_run ON transcripts (run);

CREATE TABLE events (
  run INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
  n INTEGER NOT NULL,
  event TEXT NOT NULL,
  PRIMARY KEY (run, n)
) STRICT, WITHOUT ROWID;
