package approval

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"

	"github.com/playhead/playhead/internal/trace"
	"github.com/playhead/playhead/store"
)

// The reasons for which an answer does not count.
var (
	ErrNotFound = errors.New("no such approval")
	ErrTooLate  = errors.New("too late")
)

// A Place is where a person answered.
type Place string

// The places.
const (
	CommandLine Place = "command line"
	Dashboard   Place = "dashboard"
	TerminalUI  Place = "terminal UI"
)

// Answer decides a question as this process's user, unless it is decided
// already. The front end has made sure that a person is calling.
func Answer(st *store.Store, id string, yes bool, place Place) (a Approval, err error) {
	if !st.HasTables(tablesName) {
		return a, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return a, err
	}
	by := userName()
	err = tables.Write(func(tx *sql.Tx) error {
		if a, err = find(tx, id); err != nil {
			return err
		}
		if !a.waits(st) {
			return fmt.Errorf("%w: %s", ErrTooLate, a.fate())
		}
		if a.Outcome, a.By, a.Place = trace.Denied, by, place; yes {
			a.Outcome = trace.Approved
		}
		_, err := tx.Exec(`UPDATE approvals SET outcome = ?, answered_by = ?, place = ? WHERE id = ?`, a.Outcome, a.By, a.Place, id)
		return err
	})
	return a, err
}

func (a Approval) fate() string {
	if a.By == "" {
		return fmt.Sprintf("approval %s has lapsed, which counts as no", a.ID)
	}
	return fmt.Sprintf("%s has %s %s already, from the %s", a.By, a.Outcome, a.ID, a.Place)
}

func find(tx *sql.Tx, id string) (Approval, error) {
	found, err := selectApprovals(tx, `id = ?`, id)
	if len(found) == 0 {
		return Approval{}, cmp.Or(err, fmt.Errorf("%w: %q", ErrNotFound, id))
	}
	return found[0], err
}

func userName() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return cmp.Or(os.Getenv("USER"), "user "+strconv.Itoa(os.Getuid()))
}
