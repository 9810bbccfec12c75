-- The latest run of each conversation. The run may have been removed since.
CREATE TABLE workflow_conversations (
	key TEXT PRIMARY KEY,
	run TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The text of each follow-up file that an agent has last dealt with.
CREATE TABLE workflow_follow_ups (
	path         TEXT PRIMARY KEY,
	digest       TEXT NOT NULL,
	conversation TEXT NOT NULL,
	run          TEXT NOT NULL
) STRICT, WITHOUT ROWID;
