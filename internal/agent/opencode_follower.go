package agent

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // the driver
)

// An opencodeFollower turns a session's rows into lines, and reads no other table:
// the database has logins too.
//
//	{"session": {…}}                          first
//	{"time": MS, "info": {…}, "parts": […]}   a message, once it is complete
//	{"removed": "msg_…"}                      one that the person has undone
//
// The objects are as `opencode export` has them.
type opencodeFollower struct {
	path, id string
	begun    bool
	told     []string // the ids of the messages so far, in order
	stamp    string   // of the database, when it was last read
}

func followOpencode(l *Launch, id string) Follower {
	data := filepath.Join(l.folder("XDG_DATA_HOME", ".local", "share"), "opencode")
	path := cmp.Or(l.Own["OPENCODE_DB"], "opencode.db")
	if !filepath.IsAbs(path) {
		path = filepath.Join(data, path)
	}
	return &opencodeFollower{path: l.OnDisk(path), id: id}
}

func (f *opencodeFollower) More(last bool) (lines []byte, err error) {
	var stamp []byte
	for _, path := range []string{f.path, f.path + "-wal"} {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			stamp = fmt.Append(stamp, info.Size(), info.ModTime())
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is not a file that can be read", path)
		}
	}
	if stamp == nil || string(stamp) == f.stamp && !last {
		return nil, nil
	}
	address := url.URL{Scheme: "file", Path: f.path, RawQuery: "mode=ro&_pragma=busy_timeout(5000)&_pragma=trusted_schema(0)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	f.stamp = string(stamp)
	return f.read(tx, last)
}

const (
	opencodeSessionSQL = `SELECT json_object('session', json_object('id', id, 'slug', slug, 'projectID', project_id, 'directory', directory,
		'title', title, 'version', version, 'time', json_object('created', time_created, 'updated', time_updated))) FROM session WHERE id = ?`
	opencodeMessageSQL = `SELECT data ->> 'role' = 'assistant', data ->> '$.time.completed' IS NOT NULL, json_object(
		'time', iif(data ->> 'role' = 'assistant', coalesce(data ->> '$.time.completed', CAST(unixepoch('subsec') * 1000 AS INTEGER)), time_created),
		'info', json_set(data, '$.id', id, '$.sessionID', session_id),
		'parts', json(concat('[', (SELECT group_concat(json_set(data, '$.id', id, '$.sessionID', session_id, '$.messageID', message_id), ',' ORDER BY id)
			FROM part WHERE message_id = message.id), ']'))) FROM message WHERE id = ?`
)

func (f *opencodeFollower) read(tx *sql.Tx, last bool) (lines []byte, err error) {
	if !f.begun {
		if err := tx.QueryRow(opencodeSessionSQL, f.id).Scan(&lines); errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		lines, f.begun = append(lines, '\n'), true
	}
	ids, err := f.messageIDs(tx)
	if err != nil {
		return nil, err
	}
	// An undo removes the newest messages.
	for len(f.told) > 0 && (len(f.told) > len(ids) || f.told[len(f.told)-1] != ids[len(f.told)-1]) {
		lines, f.told = fmt.Appendf(lines, "{\"removed\":%q}\n", f.told[len(f.told)-1]), f.told[:len(f.told)-1]
	}
	// A message is complete if it says so, or once an answer has begun after it.
	var waiting []byte
	for i := len(f.told); i < len(ids); i++ {
		var isAnswer, complete bool
		var line []byte
		if err := tx.QueryRow(opencodeMessageSQL, ids[i]).Scan(&isAnswer, &complete, &line); err != nil {
			return nil, err
		}
		if isAnswer {
			lines, waiting, f.told = append(lines, waiting...), nil, ids[:i]
		}
		if waiting = slices.Concat(waiting, line, []byte("\n")); complete || last {
			lines, waiting, f.told = append(lines, waiting...), nil, ids[:i+1]
		}
	}
	return lines, nil
}

func (f *opencodeFollower) messageIDs(tx *sql.Tx) (ids []string, err error) {
	rows, err := tx.Query(`SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id`, f.id)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		ids = append(ids, "")
		if err := rows.Scan(&ids[len(ids)-1]); err != nil {
			return nil, err
		}
	}
	return ids, rows.Err()
}
