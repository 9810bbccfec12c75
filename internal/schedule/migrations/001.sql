CREATE TABLE schedules (
	id       TEXT PRIMARY KEY,
	note     TEXT NOT NULL,
	version  INTEGER NOT NULL, -- the last that a person chose to send
	terminal TEXT NOT NULL,
	run      TEXT NOT NULL,
	due      INTEGER NOT NULL,
	every    INTEGER NOT NULL, -- 0 for once
	grace    INTEGER NOT NULL,
	state    TEXT NOT NULL,
	reason   TEXT NOT NULL
) STRICT;
