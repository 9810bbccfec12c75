// Package approval is the one way in which playhead asks a person for a yes
// while they are elsewhere.
//
// [Ask] holds its caller until a front end has shown the question from [Waiting]
// and called [Answer]. The first answer counts, and no answer is a no. Questions
// are in the store, which no sandbox shows, and the sidecar has no route to
// them. docs/approvals.md is the user's view.
package approval

import (
	"database/sql"
	"embed"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"time"

	"github.com/playhead/playhead/internal/filelock"
	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

const tablesName = "approvals"

// An Approval is a question that has been asked.
type Approval struct {
	ID     string     `json:"id"`
	Run    string     `json:"run,omitempty"`
	Kind   string     `json:"kind"`
	Text   string     `json:"question"`
	Detail string     `json:"detail,omitempty"`
	Asked  time.Time  `json:"asked"`
	Lapses *time.Time `json:"lapses"` // nil if it waits as long as its asker does

	Outcome trace.Outcome `json:"outcome,omitempty"`
	By      string        `json:"by,omitempty"`
	Place   Place         `json:"place,omitempty"`
}

// Notice puts the question to a person whose terminal is taken by what asks it.
func (a Approval) Notice() string {
	notice := fmt.Sprintf("%s Answer with `playhead approve %s` or `playhead deny %[2]s` in another terminal, or in the dashboard", a.Text, a.ID)
	if a.Lapses != nil {
		notice += ", by " + a.Lapses.Format(time.TimeOnly)
	}
	return notice
}

// Waiting returns the questions that can still be answered, oldest first.
func Waiting(st *store.Store) (waiting []Approval, err error) {
	if !st.HasTables(tablesName) {
		return nil, nil
	}
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return nil, err
	}
	err = tables.Read(func(tx *sql.Tx) error {
		waiting, err = selectWaiting(st, tx)
		return err
	})
	return waiting, err
}

func selectWaiting(st *store.Store, tx *sql.Tx) ([]Approval, error) {
	open, err := selectApprovals(tx, `outcome = ''`)
	return slices.DeleteFunc(open, func(a Approval) bool { return !a.waits(st) }), err
}

func (a Approval) waits(st *store.Store) bool {
	return a.Outcome == "" && !a.isOverdue() && !a.isAbandoned(st)
}

func (a Approval) isAbandoned(st *store.Store) bool { return !filelock.Held(lockPath(st, a.ID)) }

// isOverdue goes by the wall clock, which does not stop while the machine sleeps.
func (a Approval) isOverdue() bool { return a.Lapses != nil && !time.Now().Before(*a.Lapses) }

// lockPath escapes the id, which can come from a clone's store.
func lockPath(st *store.Store, id string) string {
	return filepath.Join(st.Dir(), "approval-"+url.PathEscape(id)+".lock")
}

func selectApprovals(tx *sql.Tx, where string, args ...any) (all []Approval, err error) {
	rows, err := tx.Query(`SELECT id, coalesce(run, ''), kind, text, detail, asked, lapses, outcome, answered_by, place
		FROM approvals WHERE `+where+` ORDER BY asked`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var a Approval
		var asked int64
		var lapses *int64
		if err := rows.Scan(&a.ID, &a.Run, &a.Kind, &a.Text, &a.Detail, &asked, &lapses, &a.Outcome, &a.By, &a.Place); err != nil {
			return nil, err
		}
		if a.Asked = time.UnixMicro(asked); lapses != nil {
			a.Lapses = new(time.UnixMicro(*lapses))
		}
		all = append(all, a)
	}
	return all, rows.Err()
}
