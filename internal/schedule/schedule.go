// Package schedule types notes into agents' terminals, at the times that a person chose.
//
// [Add] makes a [Schedule], and [Deliver] is the worker's job that keeps them. What
// is typed counts as the person's own prompt. So a note that is late, or that an
// agent has changed since it was scheduled, is held until a person says yes.
package schedule

import (
	"crypto/rand"
	"database/sql"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playhead/playhead/internal/note"
	"github.com/playhead/playhead/internal/terminal"
	"github.com/playhead/playhead/store"
)

//go:embed migrations
var migrations embed.FS

const tablesName = "schedules"

var (
	// ErrNotFound means that no schedule has an id.
	ErrNotFound = errors.New("no such schedule")
	// ErrInvalid means that a schedule could never be kept.
	ErrInvalid = errors.New("the note was not scheduled")
)

// A State says how far a schedule has come.
type State string

// The states. One that repeats goes back to Waiting, until it fails.
const (
	Waiting State = "waiting"
	Held    State = "held" // for a person's yes
	Sending State = "sending"
	Sent    State = "sent"
	Dropped State = "dropped" // a person said no
	Failed  State = "failed"
)

// A Schedule is a note's appointment with an agent.
type Schedule struct {
	ID       string        `json:"id"`
	Note     string        `json:"note"`
	Version  int           `json:"version"` // the last that a person chose to send
	Terminal string        `json:"terminal"`
	Run      string        `json:"run"` // nothing is typed into the terminal's later runs
	Due      time.Time     `json:"due"`
	Every    time.Duration `json:"-"` // 0 for once
	Grace    time.Duration `json:"-"`
	State    State         `json:"state"`
	Reason   string        `json:"reason,omitempty"` // why it is held, or has failed
}

// JSON is a schedule as scripts get it.
type JSON struct {
	Schedule
	EveryMS int64 `json:"every_ms"`
	GraceMS int64 `json:"grace_ms"`
}

// JSONOf returns schedules as scripts get them.
func JSONOf(list ...Schedule) []JSON {
	all := make([]JSON, len(list))
	for i, s := range list {
		all[i] = JSON{s, s.Every.Milliseconds(), s.Grace.Milliseconds()}
	}
	return all
}

// IsOver reports whether nothing more will come of it.
func (s Schedule) IsOver() bool { return s.State == Sent || s.State == Dropped || s.State == Failed }

// Add schedules a note for the agent that a terminal now runs. Only a person may call it.
func Add(st *store.Store, n note.Note, wish Wish) (Schedule, error) {
	s, err := wish.times(time.Now().Round(0))
	if err != nil {
		return Schedule{}, err
	}
	if strings.TrimSpace(n.Text) == "" {
		return Schedule{}, fmt.Errorf("%w: it is empty", ErrInvalid)
	}
	terminals, err := terminal.FolderOf(st.Dir())
	if err == nil {
		s.Terminal, err = terminals.Find(wish.Terminal)
	}
	if err != nil {
		return Schedule{}, err
	}
	if s.Run = agentIn(st, terminals, s.Terminal); s.Run == "" {
		return Schedule{}, fmt.Errorf("%w: terminal %s is not recording an agent, and a shell would run the note as commands", ErrInvalid, s.Terminal)
	}
	var id [4]byte
	rand.Read(id[:])
	s.ID, s.Note, s.Version, s.State = hex.EncodeToString(id[:]), n.ID, n.N, Waiting
	_, err = exec(st, `INSERT INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '')`,
		s.ID, s.Note, s.Version, s.Terminal, s.Run, s.Due.UnixMicro(), s.Every, s.Grace, s.State)
	return s, err
}

// Recipients returns those of the terminals that a note can be scheduled for.
func Recipients(st *store.Store, terminals []terminal.Info) []terminal.Info {
	live := st.LiveIDs()
	return slices.DeleteFunc(slices.Clone(terminals), func(t terminal.Info) bool {
		return t.State == terminal.Idle || t.State == terminal.Exited || !slices.Contains(live, t.Run)
	})
}

// agentIn returns the live run of a terminal, if it has one.
func agentIn(st *store.Store, terminals terminal.Folder, id string) string {
	for _, t := range Recipients(st, terminals.List()) {
		if t.ID == id {
			return t.Run
		}
	}
	return ""
}

// Remove cancels a schedule, or forgets one that is over.
func Remove(st *store.Store, id string) error {
	removed, err := exec(st, `DELETE FROM schedules WHERE id = ?`, id)
	if err == nil && removed == 0 {
		return fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	return err
}

// DeleteNote deletes a note, and cancels its schedules.
func DeleteNote(st *store.Store, id string) error {
	err := note.In(st).Delete(id)
	if err == nil && st.HasTables(tablesName) {
		_, err = exec(st, `DELETE FROM schedules WHERE note = ?`, id)
	}
	return err
}

// List returns all schedules, the earliest first.
func List(st *store.Store) ([]Schedule, error) {
	list := []Schedule{}
	if !st.HasTables(tablesName) {
		return list, nil
	}
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return nil, err
	}
	err = tables.Read(func(tx *sql.Tx) error {
		rows, err := tx.Query(`SELECT id, note, version, terminal, run, due, every, grace, state, reason FROM schedules ORDER BY due`)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var s Schedule
			var due int64
			if err := rows.Scan(&s.ID, &s.Note, &s.Version, &s.Terminal, &s.Run, &due, &s.Every, &s.Grace, &s.State, &s.Reason); err != nil {
				return err
			}
			s.Due = time.UnixMicro(due)
			list = append(list, s)
		}
		return rows.Err()
	})
	return list, err
}

// move takes a schedule from the state that it is known to have to another. It
// fails with [ErrNotFound] if a person has removed it meanwhile.
func (s *Schedule) move(st *store.Store, to State, reason string) error {
	moved, err := exec(st, `UPDATE schedules SET version = ?, due = ?, state = ?, reason = ? WHERE id = ? AND state = ?`,
		s.Version, s.Due.UnixMicro(), to, reason, s.ID, s.State)
	if err == nil && moved == 0 {
		return ErrNotFound
	}
	s.State, s.Reason = to, reason
	return err
}

func exec(st *store.Store, statement string, args ...any) (rows int64, err error) {
	tables, err := st.Tables(tablesName, migrations)
	if err != nil {
		return 0, err
	}
	err = tables.Write(func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err == nil {
			rows, err = result.RowsAffected()
		}
		return err
	})
	return rows, err
}
