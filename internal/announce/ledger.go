package announce

import (
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/approval"
	"github.com/playhead/playhead/internal/board"
	"github.com/playhead/playhead/internal/integration"
	"github.com/playhead/playhead/internal/outbox"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "announce"

// news is what has happened, and is not yet in the outbox.
type news struct {
	runs      []trace.Run
	approvals []approval.Approval
	entries   []board.Entry
	after     int64 // the entry before those
}

func (n news) isEmpty() bool { return len(n.runs)+len(n.approvals)+len(n.entries) == 0 }

func (a *Announcer) enrol(run string) error {
	tables, err := a.st.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	return tables.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR IGNORE INTO announce_runs VALUES (?)`, run)
		return err
	})
}

func (a *Announcer) readNews() (n news, err error) {
	tables, err := a.st.Tables(tablesName, migrations)
	if err != nil {
		return n, err
	}
	var expected, told []string
	err = tables.Read(func(tx *sql.Tx) error {
		var runs, approvals []byte
		err := tx.QueryRow(`SELECT seq, (SELECT json_group_array(run) FROM announce_runs), (SELECT json_group_array(id) FROM announce_approvals)
			FROM announce_board`).Scan(&n.after, &runs, &approvals)
		if err != nil {
			return err
		}
		return errors.Join(json.Unmarshal(runs, &expected), json.Unmarshal(approvals, &told))
	})
	if err != nil {
		return n, err
	}
	if n.runs, err = a.ended(expected); err != nil {
		return n, err
	}
	if n.entries, err = board.AsWorker(a.st).Since(n.after); err != nil {
		return n, err
	}
	waiting, err := approval.Waiting(a.st)
	n.approvals = slices.DeleteFunc(waiting, func(q approval.Approval) bool { return slices.Contains(told, q.ID) })
	return n, err
}

func (a *Announcer) ended(ids []string) (runs []trace.Run, err error) {
	live := a.st.LiveIDs() // after the ids, each of which had its lock before its row
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(live, id) }) {
		run, err := a.st.Find(id)
		if errors.Is(err, store.ErrNoRun) {
			continue
		} else if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// errOvertaken means that another process has told some of the same news.
var errOvertaken = errors.New("overtaken")

// catchUp only reads, unless there is news. It words that before it takes the
// store's write lock, for which live runs wait.
func (a *Announcer) catchUp(audience []integration.Integration) error {
	for {
		n, err := a.readNews()
		if err != nil || n.isEmpty() {
			return err
		}
		deliveries, err := a.address(n, audience)
		if err != nil {
			return err
		}
		if err := a.post(n, deliveries); !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

func (a *Announcer) post(n news, deliveries []outbox.Delivery) error {
	tables, err := a.st.Tables(tablesName, migrations)
	if err != nil {
		return err
	}
	box, err := outbox.Open(a.st)
	if err != nil {
		return err
	}
	return tables.Write(func(tx *sql.Tx) error {
		if err := n.markTold(tx); err != nil {
			return err
		}
		return box.AddIn(tx, deliveries...)
	})
}

func (n news) markTold(tx *sql.Tx) (err error) {
	claim := func(statement string, args ...any) {
		if err != nil {
			return
		}
		var changed bool
		if err = tx.QueryRow(statement+` RETURNING 1`, args...).Scan(&changed); errors.Is(err, sql.ErrNoRows) {
			err = errOvertaken
		}
	}
	for _, run := range n.runs {
		claim(`DELETE FROM announce_runs WHERE run = ?`, run.ID)
	}
	for _, q := range n.approvals {
		claim(`INSERT OR IGNORE INTO announce_approvals VALUES (?, ?)`, q.ID, time.Now().UnixMicro())
	}
	if len(n.entries) > 0 {
		claim(`UPDATE announce_board SET seq = ? WHERE seq = ?`, n.entries[len(n.entries)-1].Seq, n.after)
	}
	if err == nil { // an approval that still waits after so long is told again
		_, err = tx.Exec(`DELETE FROM announce_approvals WHERE told < ?`, time.Now().Add(-24*time.Hour).UnixMicro())
	}
	return err
}
