CREATE TABLE notes (
	id      TEXT PRIMARY KEY,
	thread  TEXT NOT NULL,   -- empty for a note of the whole project
	created INTEGER NOT NULL,
	latest  INTEGER NOT NULL -- the number of its newest version
) STRICT;

CREATE TABLE note_versions (
	note        TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
	n           INTEGER NOT NULL,
	base        INTEGER NOT NULL, -- the version that the author had read
	time        INTEGER NOT NULL,
	author_name TEXT NOT NULL,
	author_run  TEXT NOT NULL,
	by_agent    INTEGER NOT NULL,
	title       TEXT NOT NULL,
	text        TEXT NOT NULL,
	written     TEXT,             -- what the author sent, where a merge changed it
	PRIMARY KEY (note, n)
) STRICT;
