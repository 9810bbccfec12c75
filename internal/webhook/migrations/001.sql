-- The deliveries that have acted, oldest first.
CREATE TABLE webhook_deliveries (
  n INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE, -- the service's name, and its own id
  digest BLOB NOT NULL UNIQUE, -- SHA-256 of the body
  arrived INTEGER NOT NULL -- in microseconds
) STRICT;
