-- Times are in microseconds. A delivery that has arrived has no row.
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, since one can be dropped on its way
  destination TEXT NOT NULL,
  subject TEXT NOT NULL,
  body BLOB NOT NULL,
  added INTEGER NOT NULL,
  expires INTEGER,
  attempts INTEGER NOT NULL DEFAULT 0,
  due INTEGER NOT NULL DEFAULT 0,
  refused INTEGER NOT NULL DEFAULT 0,
  final INTEGER NOT NULL DEFAULT 0,
  problem TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE INDEX deliveries_in_line ON deliveries (destination, refused, id);

CREATE INDEX deliveries_by_expiry ON deliveries (expires) WHERE expires IS NOT NULL;
