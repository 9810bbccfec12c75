-- Each doc is the JSON of the Go type that the table is named for.

CREATE TABLE board_threads (
	id  TEXT PRIMARY KEY,
	doc TEXT NOT NULL
) STRICT;

CREATE TABLE board_tasks (
	id  TEXT PRIMARY KEY,
	doc TEXT NOT NULL
) STRICT;

CREATE TABLE board_seats (
	id  TEXT PRIMARY KEY, -- the run's
	doc TEXT NOT NULL
) STRICT;

CREATE TABLE board_terminals (
	id  TEXT PRIMARY KEY,
	doc TEXT NOT NULL
) STRICT;

CREATE TABLE board_entries (
	seq  INTEGER PRIMARY KEY AUTOINCREMENT, -- never used twice, since followers remember it
	task TEXT NOT NULL,
	doc  TEXT NOT NULL
) STRICT;

CREATE INDEX board_entries_of_task ON board_entries (task);
